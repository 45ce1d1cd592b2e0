#include "sim/commands/explained.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"

namespace koord::sim {
namespace {

std::pair<std::string, std::string> namespace_and_name(const std::string& key) {
  const std::size_t slash = key.find('/');
  if (slash == std::string::npos) return {"default", key};
  return {key.substr(0, slash), key.substr(slash + 1)};
}

bool names_all(const std::vector<std::string>& keys) { return std::ranges::count(keys, "all") > 0; }

}  // namespace

PodTest named_pods(const std::vector<std::string>& keys, const Catalog& catalog) {
  if (names_all(keys)) return [](PodId) { return true; };
  std::set<PodId> pods;
  for (const std::string& key : keys) {
    const auto [ns, name] = namespace_and_name(key);
    const PodId pod = catalog.find_pod(ns, name);
    pods.insert({pod, catalog.successor_of(pod)});
  }
  return [pods = std::move(pods)](PodId pod) { return pods.contains(pod); };
}

void check_named_pods(const std::vector<std::string>& keys, const RunResult& run) {
  if (keys.empty() || names_all(keys)) return;
  std::vector<std::string> pending;
  for (const PodResult& pod : run.pods) pending.push_back(pod.pod->meta.key());
  for (const std::string& key : keys) {
    const auto [ns, name] = namespace_and_name(key);
    if (std::ranges::count(pending, fmt::format("{}/{}", ns, name)) > 0) continue;
    const kube::Pod* known = run.inventory->pods.find(ns, name);
    if (known != nullptr && !known->planned)
      throw Error::bad_input(fmt::format("pod {} is not pending", key), {.field = "--explain"});
    const std::string hint = did_you_mean(key, std::vector<std::string_view>(pending.begin(), pending.end()));
    throw Error::bad_input(fmt::format("there is no pod {}", key), {.field = "--explain"},
                           hint.empty() ? "give NAMESPACE/NAME, as -o wide lists them, or all" : hint);
  }
}

PodTest sample_pods(const Catalog& catalog) {
  constexpr std::size_t most = 40;
  return [&catalog, pods = std::set<PodId>(), classes = std::set<ClassId>(),
          workloads = std::set<std::string>()](PodId pod) mutable {
    const bool is_of_a_new_class = pods.size() < most && classes.insert(catalog.class_id(pod)).second;
    if (is_of_a_new_class && workloads.insert(workload_title(catalog.pod(pod), catalog.inventory())).second)
      pods.insert(pod);
    return pods.contains(pod);
  };
}

}  // namespace koord::sim
