#include "sim/koordinator/koordinator_plugin.hpp"

#include <fmt/core.h>

#include "koordinator/node_annotations.hpp"

namespace koord::sim {
namespace {

/// The first object of each sort that koord-scheduler would rewrite.
struct RewrittenObjects {
  explicit RewrittenObjects(const Catalog& catalog) {
    for (const kube::Node& node : catalog.inventory().nodes) {
      const auto reservation = koordinator::read_annotation<koordinator::NodeReservation>(node.meta, "Node");
      if (reserving_node == nullptr && reservation && reservation->lowers_allocatable) reserving_node = &node.meta;
    }
    for (const std::string_view name : koordinator::resource::deprecated) {
      if (const std::optional<ResourceId> id = catalog.find_resource(name)) find_user_of(*id, catalog);
    }
    const auto is_pending = [&](PodId pod) { return catalog.pod(pod).is_pending(); };
    for (const PodClass& pod_class : catalog.classes()) {
      const std::string* scheduler = pod_class.meta->labels.find(koordinator::label::scheduler_name);
      if (scheduler == nullptr || *scheduler == pod_class.spec->scheduler_name) continue;
      if (relabelled_pod == nullptr && std::ranges::any_of(pod_class.pods, is_pending)) relabelled_pod = pod_class.meta;
    }
  }

  void find_user_of(ResourceId deprecated, const Catalog& catalog) {
    for (PodId pod = 0; pod < catalog.pod_count() && deprecated_user == nullptr; ++pod) {
      if (catalog.pod(pod).finished || amount_of(catalog.class_of(pod).wants, deprecated) == 0) continue;
      deprecated_user = &catalog.pod(pod).meta;
      deprecated_name = catalog.allocatable(deprecated).name;
    }
  }

  const kube::Meta* reserving_node = nullptr;
  const kube::Meta* deprecated_user = nullptr;
  std::string_view deprecated_name;
  /// A pending pod whose label names another scheduler than its spec does.
  const kube::Meta* relabelled_pod = nullptr;
};

}  // namespace

void annotation_gap(std::string_view code, const kube::Meta& pod, std::string_view key, std::string_view what,
                    kube::Notes& notes) {
  if (pod.annotations[key].empty()) return;
  notes.gap(code, koordinator::annotation_place(pod, "Pod", key), fmt::format("{} is not modelled", what));
}

KoordinatorPlugin::KoordinatorPlugin(Handle& handle)
    : handle_(handle), world_(handle.world()), catalog_(handle.catalog()) {
  // This cannot wait for the first pod: by its spec alone, the pod may be no profile's.
  if (const kube::Meta* pod = catalog_.derived<RewrittenObjects>().relabelled_pod) {
    world_.notes().gap("koordinator-scheduler-label", pod->place("Pod", "metadata.labels"),
                       "choosing a scheduler by label is not modelled", "set spec.schedulerName");
  }
  world_.notes().assume("koordinator-unverified",
                        "Koordinator's plugins follow its source, and are not checked against a live koord-scheduler");
}

void KoordinatorPlugin::before_first_pod() {
  const auto& rewritten = catalog_.derived<RewrittenObjects>();
  if (rewritten.reserving_node != nullptr) {
    world_.notes().gap(
        "koordinator-node-reservation",
        koordinator::annotation_place(*rewritten.reserving_node, "Node", koordinator::NodeReservation::key),
        "a node reservation that lowers allocatable is not modelled",
        "subtract it from status.allocatable, and set its applyPolicy to ReservedCPUsOnly");
  }
  if (rewritten.deprecated_user != nullptr) {
    world_.notes().gap(
        "koordinator-deprecated-resource", rewritten.deprecated_user->place("Pod", "spec"),
        fmt::format("the renaming of the deprecated resource {} is not modelled", rewritten.deprecated_name),
        "use its present name");
  }
}

void KoordinatorPlugin::report_if_preemption_helps(Attempt& attempt, const Diagnosis& diagnosis, std::string_view what,
                                                   std::string_view hint) {
  const std::int32_t priority = attempt.pod_class.priority;
  const Cluster& cluster = handle_.cluster();
  if (!attempt.spec().may_preempt.value_or(true) || cluster.priority_floor() >= priority) return;
  if (diagnosis.pre_filter.code == Code::unresolvable) return;
  cluster.nodes().for_each([&](NodeId node) {
    if (world_.notes().has("koordinator-preemption")) return;
    std::vector<PodId> victims;
    for (const PodId pod : cluster.pods_on(node)) {
      if (catalog_.class_of(pod).priority < priority) victims.push_back(pod);
    }
    if (victims.empty()) return;
    NodeTrial trial(handle_, attempt, node);
    for (const PodId victim : victims) trial.remove(victim);
    Rejections reasons;
    if (!handle_.passes(attempt, node, reasons)) return;
    world_.notes().gap(
        "koordinator-preemption", attempt.pod.meta.place("Pod"),
        fmt::format("would fit on {} by evicting pods, and {} is not modelled", catalog_.node_name(node), what), hint);
  });
}

}  // namespace koord::sim
