#include "sim/extender/http_extender.hpp"

#include "net/base64.hpp"
#include "net/small_file.hpp"
#include "sim/extender/go_json.hpp"
#include "sim/extender/requests.hpp"
#include "sim/framework/record.hpp"
#include "sim/framework/world.hpp"

namespace koord::sim::extender {
namespace {

/// `name` is "ca", "cert" or "key". The data wins over the file. No message quotes either: they are easily mixed up.
net::Pem pem_of(const ExtenderConfig& config, std::string_view name, const std::string& file, const std::string& data) {
  if (!data.empty()) {
    if (const std::optional<std::string> bytes = net::from_base64(data)) return {.bytes = *bytes};
    throw Error::bad_input(fmt::format("tlsConfig.{}Data is not base64", name), config.place);
  }
  if (file.empty()) return {};
  try {
    return {.bytes = net::read_small_file(file)};
  } catch (const Error&) {
    throw Error::bad_input(fmt::format("tlsConfig.{}File names no file that can be read", name), config.place);
  }
}

/// With enableHTTPS and no authority, kube-scheduler verifies nothing. We do, as we may run where the extender's name
/// leads elsewhere, and whole pods are sent.
net::Tls tls_of(const ExtenderConfig& config) {
  const ExtenderConfig::Tls& written = config.tls;
  return {.authority = pem_of(config, "ca", written.ca_file, written.ca_data),
          .certificate = pem_of(config, "cert", written.cert_file, written.cert_data),
          .key = pem_of(config, "key", written.key_file, written.key_data),
          .server_name = written.server_name,
          .skip_verification = written.insecure};
}

}  // namespace

HttpExtender::HttpExtender(const ExtenderConfig& written, bool is_allowed)
    : Extender(written), is_allowed_(is_allowed) {
  if (!is_allowed) return;
  for (const std::string& verb_path : {config.filter_verb, config.prioritize_verb, config.preempt_verb}) {
    if (verb_path.empty()) continue;
    // A fault in either should not wait for the first call.
    proxies_.proxy_for(url_of(verb_path));
    net::require_http();
  }
  tls_ = tls_of(config);
}

net::Url HttpExtender::url_of(const std::string& verb_path) const {
  const std::string prefix = config.url_prefix.substr(0, config.url_prefix.find_last_not_of('/') + 1);
  if (const std::optional<net::Url> url = net::Url::parse_http(prefix + "/" + verb_path)) return *url;
  throw Error::bad_input("urlPrefix and each verb must make an http:// or https:// URL", config.place);
}

net::Response HttpExtender::post(const Verb& verb, std::string body) {
  const net::Request request{.method = "POST",
                             .url = url_of(verb.path),
                             .headers = {"Content-Type: application/json"},
                             .body = std::move(body),
                             .tls = tls_,
                             .timeout = config.timeout,
                             .proxies = proxies_,
                             .redirects = net::Redirects::all};
  // Otherwise a silent extender would cost its whole timeout for every pod.
  constexpr int most_timeouts = 3;
  if (timeouts_ >= most_timeouts) {
    throw net::HttpError(request, net::HttpError::Cause::timed_out,
                         fmt::format("not sent, as {} calls in a row got no answer", most_timeouts));
  }
  try {
    net::Response response = client_.send(request);
    timeouts_ = 0;
    return response;
  } catch (const net::HttpError& error) {
    if (error.cause() == net::HttpError::Cause::timed_out) ++timeouts_;
    throw;
  }
}

bool HttpExtender::is_refused_only_here(const net::HttpError& error) const {
  if (error.cause() == net::HttpError::Cause::insecure_redirect) return true;
  // Without an authority of its own, kube-scheduler skips the check or trusts its image's authorities.
  return error.cause() == net::HttpError::Cause::unverified && tls_.authority.empty();
}

template <typename T, typename MakeRequest, typename Read>
Extender::Reply<T> HttpExtender::call(const Verb& verb, Attempt& attempt, kube::Notes& notes, T unchanged,
                                      MakeRequest request, Read read) {
  if (!is_allowed_) {
    notes.gap("extender-not-called", config.place,
              fmt::format("the HTTP extender {} decides where pods go", config.name),
              "--allow-extenders sends it pods and nodes");
    return unchanged;
  }
  // kube-scheduler would try a pod again until a needed extender is back, so its failure is no verdict on the pod.
  const auto failed = [&](const std::string& message) -> Reply<T> {
    if (!verb.is_needed) return tl::unexpected(message);
    notes.gap("extender-failed", config.place, message, "start the extender, or make it reachable from here");
    return unchanged;
  };

  net::Response response;
  try {
    response = post(verb, request());
  } catch (const net::HttpError& error) {
    if (!is_refused_only_here(error)) return failed(error.message());
    notes.gap("extender-unverified", config.place, error.message(),
              "pods go only to a verified server: give tlsConfig.caFile, or set tlsConfig.insecure");
    return unchanged;
  }
  if (response.status != 200) {
    return failed(fmt::format("failed {} with extender at URL {}, code {}", net::masked_url(verb.path),
                              url_of(verb.path), response.status));
  }

  try {
    const doc::Document reply = go_json::parse(response.body);
    Reply<T> result = read(reply.root());
    if (result && attempt.record != nullptr) {
      attempt.record->replies.push_back({verb.name, config.name, reply_for_report(reply.root())});
    }
    return result;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::bad_input) throw;
    return tl::unexpected(
        fmt::format("kube-scheduler cannot decode the reply of {}: {}", url_of(verb.path), error.message()));
  }
}

Extender::Reply<Extender::Filtered> HttpExtender::filter(World& world, Attempt& attempt,
                                                         std::span<const NodeId> nodes) {
  kube::Notes& notes = world.notes();
  return call(
      {.name = "filter", .path = config.filter_verb, .is_needed = !config.ignorable}, attempt, notes,
      Filtered{.passed = {nodes.begin(), nodes.end()}},
      [&] { return nodes_request(config, world.catalog(), attempt.id, nodes); },
      [&](const doc::Field& reply) { return read_filter_reply(reply, config, world.catalog(), nodes, notes); });
}

Extender::Reply<Scores> HttpExtender::prioritize(World& world, Attempt& attempt, std::span<const NodeId> nodes) {
  return call(
      {.name = "prioritize", .path = config.prioritize_verb, .is_needed = false}, attempt, world.notes(), Scores(),
      [&] { return nodes_request(config, world.catalog(), attempt.id, nodes); },
      [&](const doc::Field& reply) { return read_prioritize_reply(reply, world.catalog()); });
}

Extender::Reply<std::vector<Candidate>> HttpExtender::preempt(World& world, Attempt& attempt,
                                                              const std::vector<Candidate>& candidates) {
  return call(
      {.name = "preempt", .path = config.preempt_verb, .is_needed = !config.ignorable}, attempt, world.notes(),
      candidates, [&] { return preempt_request(config, world.catalog(), attempt.id, candidates); },
      [&](const doc::Field& reply) { return read_preempt_reply(reply, config, world.cluster()); });
}

}  // namespace koord::sim::extender
