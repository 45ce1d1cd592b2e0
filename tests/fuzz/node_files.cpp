// What `hook` and `health` read on a node. The files of an input are saved under a directory, which is the --root.
#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "health/checks/built_in.hpp"
#include "health/checks/config.hpp"
#include "health/checks/kubelet.hpp"
#include "health/monitor/state_format.hpp"
#include "health/reports/reports.hpp"
#include "hook/apply/handover_log.hpp"
#include "hook/apply/last_inputs.hpp"
#include "hook/apply/single_pass.hpp"
#include "hook/apply/state.hpp"
#include "hook/gates/hooks.hpp"
#include "hook/model/grants.hpp"
#include "hook/model/pod_object.hpp"
#include "hook/report/plan_report.hpp"
#include "host/pod_logs.hpp"
#include "kube/read/objects.hpp"
#include "net/cri/runtime_api.hpp"
#include "scratch_files.hpp"
#include "target.hpp"

namespace koord::fuzz {
namespace {

/// Throws an Error if there is no such file.
doc::Document json_file(const ScratchFiles& files, std::string_view name) {
  return doc::parse_json(host::read_file(files.path(name)).value_or(""), std::string(name));
}

void check_outline(const kube::Object& object) {
  const doc::Field& whole = object.field;
  if (object.kind == "Node") {
    const hook::NodeObject node = hook::read_node(whole);
    must_succeed("a Node's outline can be read", [&] {
      require(hook::read_node(hook::parse_outline(hook::outline_of_node(whole)).root()) == node,
              "a Node's outline says the same");
    });
  } else if (object.kind == "NodeSLO") {
    const hook::NodeSlo slo = hook::decode_node_slo(whole);
    must_succeed("a NodeSLO's outline can be read", [&] {
      require(hook::decode_node_slo(hook::parse_outline(hook::outline_of_slo(whole)).root()) == slo,
              "a NodeSLO's outline says the same");
    });
  } else if (object.kind == "Pod") {
    const hook::Pod pod = hook::read_listed_pod(whole);
    // Only a server's pods get an outline, and each of those has a uid.
    if (!pod.fault.empty() || pod.has_malformed_annotation() || whole["metadata"]["uid"].text().empty()) return;
    must_succeed("a pod's outline can be read", [&] {
      const hook::Outlines outlines{.pods = std::vector{hook::outline_of_pod(whole, pod)}};
      require(outlines.decode_pods() == std::vector{pod}, "a pod's outline says the same");
    });
  }
}

void plan_hooks(const ScratchFiles& files) {
  hook::Inputs inputs = hook::read_inputs({files.path("objects")}, {});
  may_refuse([&] {
    hook::Grants grants = hook::decode_grants(json_file(files, "allocated_pods_state").root());
    hook::mark_unfinished_resizes(grants, hook::decode_grants(json_file(files, "actuated_pods_state").root()));
    for (hook::Pod& pod : inputs.pods) pod = hook::as_granted(pod, grants).value_or(pod);
  });
  for (const hook::Pod& pod : inputs.pods) require(pod.quota >= 0, "no quota is negative");
  const hook::Settings all_hooks{.feature_gates = hook::parse_feature_gates({"AllAlpha=true"})};
  const hook::PlanRequest request{.paths = {.root = files.directory()}, .assumed = hook::AssumedLayout()};
  const hook::PassResult result = hook::plan_once(request, all_hooks, inputs);
  for (const hook::Change& change : result.plan.changes) {
    require(change.where.cgroup.empty() || host::is_safe_path(change.where.cgroup), "a cgroup is under the root");
  }
  Output out = Output::to_memory();
  hook::write_plan_table(out, result.plan, result.target, /*shows_paths=*/false);
}

void read_hook_state(const ScratchFiles& files) {
  const hook::HostPaths paths{.root = files.directory(), .state = files.directory()};
  may_refuse([&] { hook::read_pauses(paths); });
  may_refuse([&] { hook::decode_cpu_manager_state(json_file(files, "cpu_manager_state").root()); });
  hook::KoordletProcess(files.path("proc")).look(/*may_search=*/true);
  host::list_containers_with_logs(files.path("var/log/containers"));

  if (const std::optional<hook::LastInputs> inputs = hook::read_last_inputs(paths)) {
    must_succeed("stored pods can be decoded", [&] { inputs->outlines.decode_pods(); });
    files.save("hook-inputs.json", hook::last_inputs_text(*inputs));
    require(hook::read_last_inputs(paths) == inputs, "the last inputs read back");
  }
  if (const Expected<std::string> lines = host::read_file(files.path("hook-handovers.jsonl"))) {
    const std::string directory = hook::memory_directory_of(paths).substr(files.directory().size() + 1);
    files.save(directory + "/hook-handovers.jsonl", *lines);
    hook::HandoverLog log(paths);
    const std::vector<hook::Handover> handovers = log.read();
    log.replace(handovers);
    must_succeed("handovers read back", [&] { require(log.read().size() == handovers.size(), "no handover is lost"); });
  }
}

/// `decode` and `encode` are a pair from state_format.hpp.
template <typename Decode, typename Encode>
auto decode_and_read_back(const doc::Document& document, Decode decode, Encode encode) {
  const auto text_of = [&](const auto& stored) {
    return doc::json_text([&](doc::Writer& out) { encode(out, stored); });
  };
  auto stored = decode(document.root());
  const std::string text = text_of(stored);
  must_succeed("what health stores can be read", [&] {
    require(text_of(decode(doc::parse_json(text, "written").root())) == text, "what health stores reads back");
  });
  return stored;
}

/// The others run a program, call a server or ask the kernel, which no input may make them do.
bool only_reads_files(const health::CheckKind& kind) {
  return std::ranges::count(health::built_in_checks(), &kind) > 0 &&
         !is_one_of(kind.name, {"clockSync", "containerRuntime", "kubelet", "mountpointInode", "mountpointStorage"});
}

/// As a sweep would, but without its waits, and without its taking any exception for "unknown".
health::Readings readings_of(const health::AnyCheck& any, health::NodeView& node, health::Counters& stored) try {
  if (const auto* check = std::get_if<std::shared_ptr<const health::RateCheck>>(&any)) {
    const health::Counters now = (*check)->sample(node);
    return (*check)->judge(node, {.before = stored.empty() ? now : stored, .after = now, .seconds = 1});
  }
  if (const auto* check = std::get_if<std::shared_ptr<const health::LookbackCheck>>(&any))
    return (*check)->run(node, stored);
  return std::get<std::shared_ptr<const health::Check>>(any)->run(node);
} catch (const Error& error) {
  return health::unknown(error.what());
}

void run_checks(const ScratchFiles& files) {
  health::State state;
  may_refuse(
      [&] { state = decode_and_read_back(json_file(files, "state"), health::decode_state, health::encode_state); });
  const health::Config config = health::load_config(files.path("config"));
  health::NodeView node({.root = host::Root(files.directory())}, state.kernel_log);
  health::Report report;
  for (const health::ConfiguredCheck& check : config) {
    if (!only_reads_files(*check.kind)) continue;
    health::Readings readings = readings_of(check.check, node, state.samples[check.name].counters);
    require(!readings.empty(), "a check gives a reading");
    for (const health::Reading& reading : readings) require(std::isfinite(reading.value.value_or(0)), "it is a number");
    health::sort_worst_first(readings);
    report.results.push_back({.name = check.name, .unit = check.kind->unit, .readings = std::move(readings)});
  }
  health::settle(state.trends, report, {});
  health::take_changes(state.logbook.findings, report);
  Output out = Output::to_memory();
  health::write_json(out, report, /*on_one_line=*/true);
  must_succeed("a report is JSON", [&] { doc::parse_json(out.take(), "the report"); });
}

void read_kubelet_config(const ScratchFiles& files) {
  const host::Root root(files.directory());
  const std::optional<net::Url> healthz = health::find_healthz_url(root);
  require(!healthz || healthz->scheme == "http", "the kubelet's health is asked over HTTP");
  const std::optional<net::RuntimeSocket> socket = net::find_runtime_socket({root});
  require(!socket || socket->path.starts_with('/'), "a runtime's socket has an absolute path");
}

}  // namespace

void node_files(std::string_view bytes) {
  // A path in a config or in a mount table is read below the root, which this could lead out of.
  if (bytes.find("..") != std::string_view::npos) return;
  const ScratchFiles files(named_texts_in(bytes));
  if (!files.path_if_saved("objects").empty()) {
    may_refuse([&] { kube::read_objects({files.path("objects")}, check_outline); });
    may_refuse([&] { plan_hooks(files); });
  } else if (!files.path_if_saved("config").empty()) {
    may_refuse([&] { run_checks(files); });
  } else {
    may_refuse([&] { read_hook_state(files); });
    may_refuse([&] {
      decode_and_read_back(json_file(files, "state.history"), health::decode_history, health::encode_history);
    });
    read_kubelet_config(files);
  }
}

}  // namespace koord::fuzz
