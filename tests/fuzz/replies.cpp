// What servers and other programs answer, and the short texts that say how to reach them. An input is one named text.
#include <fcntl.h>
#include <sys/socket.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "../unit/sim/small_cluster.hpp"
#include "base/text.hpp"
#include "cel/policy_expression.hpp"
#include "doc/read.hpp"
#include "health/checks/kernel_faults.hpp"
#include "health/checks/kubelet.hpp"
#include "health/model/fleet.hpp"
#include "health/model/plugin_protocol.hpp"
#include "health/monitor/taint_lease.hpp"
#include "health/monitor/taint_limit.hpp"
#include "health/sources/allocation_builder.hpp"
#include "health/sources/certificates.hpp"
#include "health/sources/journal.hpp"
#include "hook/daemon/settings.hpp"
#include "hook/gates/hooks.hpp"
#include "hook/model/koordlet.hpp"
#include "hook/plan/cookies.hpp"
#include "kube/admission/policy_variables.hpp"
#include "kube/release/release.hpp"
#include "kube/write/snapshot_trimmer.hpp"
#include "net/api_reply.hpp"
#include "net/base64.hpp"
#include "net/cri/runtime_api.hpp"
#include "net/endpoint.hpp"
#include "net/unix_socket.hpp"
#include "rpc/nri/plugin_config.hpp"
#include "scratch_files.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/extender/go_json.hpp"
#include "sim/extender/replies.hpp"
#include "target.hpp"

namespace koord::fuzz {
namespace {

/// Three lines: a URL, where a redirect from it points, and NO_PROXY.
void read_urls(std::string_view text) {
  std::vector<std::string_view> lines = split(text, "\n");
  lines.resize(3);
  const std::optional<net::Url> url = net::Url::parse(lines[0]);
  if (!url) return;
  const std::optional<net::Url> again = net::Url::parse(url->text_with_secrets());
  require(again && again->has_origin_of(*url) && again->path == url->path, "a URL reads back");
  net::Url with_secrets = *url;
  with_secrets.user_info += ":hunter2";
  with_secrets.query += "hunter2";
  const bool has_it_elsewhere = ascii_lower_case(lines[0]).find("hunter2") != std::string::npos;
  require(has_it_elsewhere || with_secrets.shown().find("hunter2") == std::string::npos, "no secret is shown");
  const std::optional<net::Url> next = url->redirected_to(lines[1]);
  const bool is_relative = lines[1].find("//") == std::string_view::npos;
  require(!next || !is_relative || next->has_origin_of(*url), "a relative redirect stays on its server");
  const std::string proxy(lines[1]);
  const net::ProxyRules rules{.http_proxy = proxy, .https_proxy = proxy, .no_proxy = std::string(lines[2])};
  rules.proxy_for(*url);
}

/// It is only decoded: no server is called, and no plugin runs.
void read_kubeconfig(std::string_view text) {
  const ScratchFiles files({{"kubeconfig", text}, {"token", "secret"}});
  const net::Url url = net::endpoint_from_kubeconfig({files.path("kubeconfig")}, "").url;
  require(is_one_of(url.scheme, {"http", "https"}) && url.user_info.empty() && url.query.empty(),
          "a server's URL holds no secret");
}

void read_credential(std::string_view text) {
  const ScratchFiles files({{"printed", text}});
  const net::ExecPlugin plugin{.command = {"cat", files.path("printed")},
                               .api_version = "client.authentication.k8s.io/v1",
                               .interactive_mode = net::ExecPlugin::InteractiveMode::never};
  const net::Credential credential = net::run_exec_plugin(plugin, std::chrono::minutes(1), /*cancelled=*/false);
  require(!credential.token.empty() || (!credential.certificate.empty() && !credential.key.empty()),
          "a credential is whole");
}

std::string as_in_a_snapshot(const doc::Field& object, std::string_view kind) {
  return doc::json_text([&](doc::Writer& out) { kube::SnapshotTrimmer(out, kind).value(object.value()); });
}

void read_listed_object(const doc::Field& object) {
  const std::string_view kind = object["kind"].string();
  const std::string trimmed = as_in_a_snapshot(object, kind);
  must_succeed("a snapshot can be read", [&] {
    require(as_in_a_snapshot(doc::parse_json(trimmed, "trimmed").root(), kind) == trimmed, "it is trimmed only once");
  });
  kube::Notes notes;
  health::AllocationBuilder allocation(notes);
  if (kind == "Pod") allocation.add_pod(object);
  if (kind == "Node") allocation.add_node(object);
  if (kind == "Node") health::FleetNode::decode(object, 0);
  if (kind == "Lease") health::TaintClaims::decode(object);
}

void read_page(std::string_view text) {
  const std::string body(text);
  net::status_message_in(body);
  net::decode_page_reply(body, net::Url::parse("https://example.com").value(), "", read_listed_object);
}

void read_configz(std::string_view text) {
  const doc::Document reply =
      net::decode_object_reply(std::string(text), net::Url::parse("https://example.com").value());
  const ScratchFiles files({{"proc/meminfo", "MemTotal: 1024 kB\nMemFree: 1 kB\nMemAvailable: 1 kB\n"},
                            {"proc/stat", "cpu  1 2 3 4 5 6 7 8 9 10\ncpu0 1 2 3 4 5 6 7 8 9 10\n"}});
  const auto room = health::allocatable_under(reply.root()["kubeletconfig"], host::Root(files.directory()));
  require(room.millicores <= 1000 && room.bytes <= 1 << 20, "no more can be allocated than there is");
}

void read_extender_reply(std::string_view text) {
  static const kube::Inventory inventory = sim::test::small_cluster(3, 1);
  static const sim::Catalog catalog(inventory);
  const sim::NodeId offered[] = {0, 1};
  const doc::Document document = sim::extender::go_json::parse(text);
  const doc::Field reply = document.root();
  const sim::ExtenderConfig config{.node_cache_capable = true};
  if (reply.type() == doc::Type::array) {
    for (const auto& [node, score] : sim::extender::read_prioritize_reply(reply, catalog))
      require(node < inventory.nodes.size(), "a score is for a node");
  } else {
    kube::Notes notes;
    if (const auto filtered = sim::extender::read_filter_reply(reply, config, catalog, offered, notes)) {
      for (const sim::NodeId node : filtered->passed)
        require(std::ranges::count(offered, node) == 1, "only a node that was offered passes");
    }
    sim::Cluster cluster(catalog);
    cluster.add(0, 0);
    if (const auto candidates = sim::extender::read_preempt_reply(reply, config, cluster)) {
      for (const sim::Candidate& candidate : *candidates)
        require(candidate.victims.size() <= cluster.pods_on(candidate.node).size(), "victims run on their node");
    }
  }
  const std::string shown = sim::extender::reply_for_report(reply);
  must_succeed("a report is JSON", [&] { doc::parse_json(shown, "the report"); });
}

/// Says it all to the first caller, and waits for that one to hang up.
void answer_once(const Descriptor& listener, std::string_view frames) {
  const Descriptor caller(::accept(listener.get(), nullptr, nullptr));
  ::send(caller.get(), frames.data(), frames.size(), MSG_NOSIGNAL);
  ::shutdown(caller.get(), SHUT_WR);
  char request[4096];
  for (ssize_t count = 1; count > 0;) count = ::read(caller.get(), request, sizeof request);
}

/// The frames of HTTP/2 in which a container runtime answers.
void read_runtime_reply(std::string_view frames) {
  const ScratchFiles files;
  const Descriptor listener = net::bind_socket(files.path("socket")).value();
  require(::fcntl(listener.get(), F_SETFL, 0) == 0 && ::listen(listener.get(), 1) == 0, "the server listens");
  const std::future<void> server = std::async(std::launch::async, [&] { answer_once(listener, frames); });
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  const Expected<net::GrpcReply> reply = net::call_grpc(files.path("socket"), "/Runtime/Status", "", deadline);
  require(reply || reply.error().number == EPROTO || reply.error().number == ECONNRESET, "the server gets the blame");
  if (!reply) return;
  require(reply->message.size() < frames.size(), "no byte is made up");
  net::parse_runtime_status(reply->message);
}

void read_nri_config(std::string_view text) {
  require(nri::PluginConfig::decode(text).event_mask > 0, "a plugin takes some event");
}

/// What a check's command, journalctl, the kubelet's /healthz and the kernel print.
void read_output(std::string_view text) {
  const health::Reading reading = health::parse_plugin_output(text);
  require(std::isfinite(reading.value.value_or(0)), "a command's figure is a number");
  require(reading.text.find_first_of("|\n") == std::string::npos, "its text is one line, without the figures");
  health::parse_restarts(text);
  health::name_failed_kubelet_checks(text);
  for (const std::string_view message : split(text, "\n")) health::find_kernel_fault(message);
}

/// In DER, as a change to base64 would shift all that follows it.
void read_certificate(std::string_view der) {
  const std::string pem = "-----BEGIN CERTIFICATE-----\n" + net::to_base64(der) + "\n-----END CERTIFICATE-----\n";
  const std::optional<health::Validity> once = health::parse_validity(pem), twice = health::parse_validity(pem + pem);
  require(once.has_value() == twice.has_value() && (!once || once->not_after == twice->not_after),
          "a second copy of a certificate changes nothing");
}

/// The values of options, and a cgroup's name.
void read_word(std::string_view text) {
  const std::string word(text);
  if (const auto version = kube::WrittenVersion::parse(text)) {
    const std::string written = kube::Version{version->minor, version->patch.value_or(0)}.text();
    require(kube::WrittenVersion::parse(written).value().minor == version->minor, "a version reads back");
  }
  hook::GateSettings gates;
  gates.add(text);
  hook::GateSettings again;
  again.add(gates.text());
  require(again.is_on(hook::be_cpu_suppress) == gates.is_on(hook::be_cpu_suppress), "feature gates read back");
  may_refuse([&] { kube::FeatureGates(kube::default_minor).set(text); });
  may_refuse([&] { hook::parse_feature_gates({word}); });
  may_refuse([&] { hook::parse_stages({word}); });
  may_refuse([&] { require(health::TaintLimit::parse(text).of(5000) >= 0, "a limit is not negative"); });
  hook::CommandCgroup::parse(text);
  net::HostAndPort::parse(text);
}

/// An admission policy's CEL, which no type checker has seen when it runs.
void run_policy_expression(std::string_view text) {
  static const doc::Document object = doc::parse(
      "{name: web, spec: {replicas: 3, ratio: 0.5, paused: true, ports: [80, 443], tags: [a, b]}}", "object");
  const auto value_of = [](const std::string& expression) {
    return cel::PolicyExpression::compile(expression).evaluate({{"object", kube::cel_value_of(object.root().value())}});
  };
  const cel::Value value = value_of(std::string(text));
  // Inside a larger expression, a long one could pass the limit on nesting.
  if (value.kind != cel::Kind::boolean || text.size() > 200) return;
  const cel::Value opposite = value_of("!(" + std::string(text) + "\n)");
  require(opposite.is_unknown || opposite.is(!value.truth()), "negation turns a verdict");
}

}  // namespace

void replies(std::string_view bytes) {
  constexpr std::pair<std::string_view, void (*)(std::string_view)> readers[] = {{"certificate", read_certificate},
                                                                                 {"configz", read_configz},
                                                                                 {"credential", read_credential},
                                                                                 {"extender", read_extender_reply},
                                                                                 {"kubeconfig", read_kubeconfig},
                                                                                 {"nri", read_nri_config},
                                                                                 {"output", read_output},
                                                                                 {"page", read_page},
                                                                                 {"policy", run_policy_expression},
                                                                                 {"runtime", read_runtime_reply},
                                                                                 {"urls", read_urls},
                                                                                 {"word", read_word}};
  const std::vector<NamedText> texts = named_texts_in(bytes);
  if (texts.size() != 1) return;
  for (const auto& reader : readers) {
    if (reader.first == texts.front().name) may_refuse([&] { reader.second(texts.front().text); });
  }
}

}  // namespace koord::fuzz
