#include "hook/report/observed_node.hpp"

#include "base/log.hpp"
#include "hook/apply/last_inputs.hpp"
#include "hook/apply/pod_names.hpp"
#include "hook/model/sources.hpp"

namespace koord::hook {

ObservedNode::ObservedNode(const HostPaths& paths, std::optional<Inputs> given_inputs,
                           std::optional<Settings> given_settings)
    : target(paths), settings{.feature_gates = parse_feature_gates({})} {
  const std::optional<LastInputs> last = given_inputs && given_settings ? std::nullopt : read_last_inputs(paths);
  if (last) settings = last->settings();
  if (given_inputs) {
    inputs = std::move(*given_inputs);
  } else if (last) {
    Sources sources(last->files, {.fallback = last->node_name}, {}, target.switch_files.proc);
    sources.restore(last->outlines);
    try {
      sources.read_files();
    } catch (const Error& error) {
      log::warning("going without the files that hook serve reads: {}", error.what());
      has_all_inputs = false;
    }
    inputs = sources.inputs();
  }
  if (given_settings) settings = std::move(*given_settings);
  if (!inputs.koordlet_process) inputs.koordlet_process = KoordletProcess(target.switch_files.proc).look(true);
}

std::vector<Pod> ObservedNode::running_pods() const {
  std::vector<Pod> pods;
  std::set<std::string> cgroups;
  const auto add = [&](const Pod& pod) {
    const std::string cgroup = cgroup_of(pod, target.layout);
    if (host::is_safe_path(cgroup) && target.has_cgroup(cgroup) && cgroups.insert(cgroup).second) pods.push_back(pod);
  };
  for (const Pod& pod : inputs.pods) {
    if (pod.fault.empty()) add(pod);
  }
  for (const Pod& pod : running_pods_with_logs(target)) add(pod);
  return pods;
}

bool ObservedNode::is_listed(const Pod& pod) const { return std::ranges::count(inputs.pods, pod.uid, &Pod::uid) > 0; }

NodeState ObservedNode::state(Diagnostics& diagnostics) const {
  return describe_node(settings, inputs, list_of(inputs.pods), target, target.cpu_facts(), diagnostics);
}

}  // namespace koord::hook
