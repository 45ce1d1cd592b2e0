#include "sim/report/tally.hpp"

#include <fmt/core.h>

#include "sim/report/explanation.hpp"

namespace koord::sim {
namespace {

std::vector<std::string_view> joined(const Scheduler& run, kube::Note::Kind kind) {
  std::vector<std::string_view> all = run.catalog().inventory().notes.texts(kind);
  for (const std::string_view text : run.world().notes().texts(kind)) all.push_back(text);
  return all;
}

std::int64_t bounded(__int128 sum) { return static_cast<std::int64_t>(std::min<__int128>(sum, INT64_MAX)); }

}  // namespace

Tally::Tally(const Scheduler& run) : pending(run.outcomes().size()), victims(run.world().evictions().size()) {
  for (const Outcome& outcome : run.outcomes()) {
    placed += outcome.fate == Outcome::Fate::placed;
    evicted += outcome.evicted_by != no_pod;
  }
}

std::vector<Utilisation> utilisation_of(const Cluster& cluster) {
  const Catalog& catalog = cluster.catalog();
  std::vector<Utilisation> all;
  for (ResourceId id = 0; id < catalog.resource_count(); ++id) {
    if (id == resource::non_zero_cpu || id == resource::non_zero_memory) continue;
    __int128 allocatable = 0, requested = 0;
    cluster.nodes().for_each([&](NodeId node) {
      allocatable += catalog.allocatable(id).amount[node];
      requested += cluster.usage(id).used[node];
    });
    if (id <= resource::memory || allocatable > 0 || requested > 0) {
      all.push_back({id, catalog.allocatable(id).name, bounded(allocatable), bounded(requested)});
    }
  }
  std::rotate(all.begin(), all.begin() + 1, all.end());
  return all;
}

std::string_view reason_of(Outcome::Fate fate) {
  constexpr std::string_view reasons[] = {"",           "Unschedulable", "SchedulerError", "SchedulingGated",
                                          "NotCreated", "NoProfile"};
  return reasons[static_cast<int>(fate)];
}

std::string why_not_running(const Outcome& outcome, const Catalog& catalog) {
  return outcome.evicted_by == no_pod ? readable_message(outcome.message)
                                      : "evicted for " + catalog.pod(outcome.evicted_by).meta.key();
}

std::string workload_title(const kube::Pod& pod, const kube::Inventory& inventory) {
  if (const kube::Workload* top = inventory.top_controller_of(pod.meta)) return top->title();
  const kube::Owner& owner = pod.meta.controller;
  return owner ? fmt::format("{} {}/{}", owner.kind, pod.meta.ns, owner.name) : "Pod " + pod.meta.key();
}

std::vector<std::string_view> assumptions_of(const Scheduler& run) { return joined(run, kube::Note::Kind::assumption); }

std::vector<std::string_view> warnings_of(const Scheduler& run) { return joined(run, kube::Note::Kind::warning); }

}  // namespace koord::sim
