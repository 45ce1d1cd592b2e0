#include "sim/commands/explained.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/result/run_result.hpp"

namespace koord::sim {
namespace {

PodId find_pending(const std::string& key, const Catalog& catalog, std::span<const PodId> pending) {
  const std::size_t slash = key.find('/');
  const PodId pod = slash == std::string::npos ? catalog.find_pod("default", key)
                                               : catalog.find_pod(key.substr(0, slash), key.substr(slash + 1));
  if (std::ranges::binary_search(pending, pod)) return pod;
  if (pod != no_pod) throw Error::bad_input(fmt::format("pod {} is not pending", key), {.field = "--explain"});
  std::vector<std::string> keys;
  for (const PodId known : pending) keys.push_back(catalog.pod(known).meta.key());
  const std::string hint = did_you_mean(key, std::vector<std::string_view>(keys.begin(), keys.end()));
  throw Error::bad_input(fmt::format("there is no pod {}", key), {.field = "--explain"},
                         hint.empty() ? "give NAMESPACE/NAME, as -o wide lists them, or all" : hint);
}

PodTest among(std::set<PodId> pods) {
  return [pods = std::move(pods)](PodId pod) { return pods.contains(pod); };
}

}  // namespace

PodTest named_pods(const std::vector<std::string>& keys, const Experiment& experiment) {
  if (std::ranges::count(keys, "all") > 0) return [](PodId) { return true; };
  std::set<PodId> pods;
  for (const std::string& key : keys) pods.insert(find_pending(key, experiment.run.catalog(), experiment.queue));
  return among(std::move(pods));
}

PodTest sample_pods(const Experiment& experiment) {
  constexpr std::size_t most = 40;
  const Catalog& catalog = experiment.run.catalog();
  std::set<std::string> workloads;
  std::set<PodId> pods;
  for (const PodId pod : experiment.queue) {
    if (workloads.insert(workload_title(catalog.pod(pod), catalog.inventory())).second) pods.insert(pod);
    if (pods.size() == most) break;
  }
  return among(std::move(pods));
}

}  // namespace koord::sim
