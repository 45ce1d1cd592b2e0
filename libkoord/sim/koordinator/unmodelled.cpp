#include "sim/koordinator/unmodelled.hpp"

#include <fmt/core.h>

#include "sim/koordinator/objects.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view deprecated_resources[] = {
    "koordinator.sh/batch-cpu", "koordinator.sh/batch-memory",    "kubernetes.io/gpu",  "kubernetes.io/gpu-core",
    "kubernetes.io/gpu-memory", "kubernetes.io/gpu-memory-ratio", "kubernetes.io/rdma", "kubernetes.io/fpga"};

void check_node_reservation(const kube::Node& node) {
  constexpr std::string_view key = "node.koordinator.sh/reservation";
  bool lowers_allocatable = false;
  read_annotation(node.meta, "Node", key, [&](const doc::Field& reservation) {
    if (reservation["applyPolicy"].string("") == "ReservedCPUsOnly") return;
    lowers_allocatable = !decode_cpu_list(reservation["reservedCPUs"]).empty();
    for (const doc::Field amount : reservation["resources"].members())
      lowers_allocatable |= !amount.quantity().is_zero();
  });
  if (!lowers_allocatable) return;
  refuse("a node reservation that lowers allocatable", annotation_place(node.meta, "Node", key),
         "subtract it from status.allocatable, and set its applyPolicy to ReservedCPUsOnly");
}

/// Checks once for all the runs over a catalog.
struct RewriteCheck {
  explicit RewriteCheck(const Catalog& catalog) {
    for (const kube::Node& node : catalog.inventory().nodes) check_node_reservation(node);
    std::vector<ResourceId> deprecated;
    for (const std::string_view name : deprecated_resources) {
      if (const std::optional<ResourceId> id = catalog.find_resource(name)) deprecated.push_back(*id);
    }
    for (const PodClass& pod_class : catalog.classes()) {
      const kube::Meta& meta = *pod_class.meta;
      for (const ResourceId id : deprecated) {
        if (amount_of(pod_class.wants, id) == 0) continue;
        refuse(fmt::format("the renaming of the deprecated resource {}", catalog.allocatable(id).name),
               meta.place("Pod", "spec"), "use its present name");
      }
      const std::string* scheduler = meta.labels.find("scheduling.koordinator.sh/scheduler-name");
      const auto is_pending = [&](PodId pod) { return catalog.pod(pod).is_pending(); };
      if (scheduler && *scheduler != pod_class.spec->scheduler_name &&
          std::ranges::any_of(pod_class.pods, is_pending)) {
        refuse("choosing a scheduler by label", meta.place("Pod", "metadata.labels"), "set spec.schedulerName");
      }
    }
  }
};

}  // namespace

void refuse(std::string_view what, Place place, std::string hint) {
  throw Error::not_modelled(fmt::format("{} is not modelled", what), std::move(place), std::move(hint));
}

void refuse_annotation(const kube::Meta& pod, std::string_view key, std::string_view what) {
  if (!pod.annotations[key].empty()) refuse(what, annotation_place(pod, "Pod", key));
}

void refuse_if_preemption_helps(Handle& handle, Attempt& attempt, const Diagnosis& diagnosis, std::string_view what,
                                std::string hint) {
  const std::int32_t priority = attempt.pod_class.priority;
  const Cluster& cluster = handle.cluster();
  if (!attempt.spec().may_preempt.value_or(true) || cluster.priority_floor() >= priority) return;
  if (diagnosis.pre_filter.code == Code::unresolvable) return;
  cluster.nodes().for_each([&](NodeId node) {
    std::vector<PodId> victims;
    for (const PodId pod : cluster.pods_on(node)) {
      if (handle.catalog().class_of(pod).priority < priority) victims.push_back(pod);
    }
    if (victims.empty()) return;
    NodeTrial trial(handle, attempt, node);
    for (const PodId victim : victims) trial.remove(victim);
    Rejections reasons;
    if (!handle.passes(attempt, node, reasons)) return;
    throw Error::not_modelled(
        fmt::format("would fit on {} by evicting pods, and {} is not modelled", handle.catalog().node_name(node), what),
        attempt.pod.meta.place("Pod"), hint);
  });
}

KoordinatorPlugin::KoordinatorPlugin(Handle& handle)
    : handle_(handle), world_(handle.world()), catalog_(handle.catalog()) {
  catalog_.derived<RewriteCheck>();
  world_.notes().assume("koordinator-unverified",
                        "Koordinator's plugins follow its source, and are not checked against a live koord-scheduler");
}

}  // namespace koord::sim
