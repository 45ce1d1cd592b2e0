// Follows pkg/scheduler/framework/plugins/volumebinding/volume_binding.go.
#include <fmt/core.h>
#include "sim/framework/handle.hpp"
#include "sim/plugins/volumes/volume_binder.hpp"

namespace koord::sim {
namespace {

/// Why a pod cannot use one of its claims at all, or nothing.
std::string fault_of(const kube::Pod& pod, const kube::Volume& volume, const kube::VolumeClaim* claim) {
  const std::string name = volume.claim_in(pod.meta.name);
  if (claim == nullptr && volume.ephemeral) {
    return fmt::format("waiting for ephemeral volume controller to create the persistentvolumeclaim \"{}\"", name);
  }
  if (claim == nullptr) return fmt::format("persistentvolumeclaim \"{}\" not found", name);
  if (claim->lost) {
    return fmt::format("persistentvolumeclaim \"{}\" bound to non-existent persistentvolume \"{}\"", name,
                       claim->spec.volume_name);
  }
  if (claim->meta.terminating) return fmt::format("persistentvolumeclaim \"{}\" is being deleted", name);
  if (volume.ephemeral && (claim->meta.controller.kind != "Pod" || claim->meta.controller.name != pod.meta.name)) {
    return fmt::format("PVC {} was not created for pod {} (pod is not owner)", claim->meta.key(), pod.meta.key());
  }
  return {};
}

class VolumeBinding : public Plugin {
 public:
  explicit VolumeBinding(Handle& handle) : world_(handle.world()), binder_(world_.shared<VolumeBinder>()) {}

  Status pre_filter(Attempt& attempt) override {
    const std::vector<kube::Volume>& volumes = attempt.spec().volumes;
    claims_ = {};
    bool has_claims = false;
    for (std::size_t at = 0; at < volumes.size(); ++at) {
      if (volumes[at].disk) continue;
      has_claims = true;
      std::string fault = fault_of(attempt.pod, volumes[at], binder_.claims_of(attempt.id)[at]);
      if (!fault.empty()) return Status::unresolvable(std::move(fault));
    }
    if (!has_claims) return Status::skip();
    claims_ = binder_.sort_claims(attempt.id);
    return claims_.has_unbound_immediate ? Status::unresolvable("pod has unbound immediate PersistentVolumeClaims")
                                         : Status();
  }

  void filter(Attempt&, NodeBatch& batch) override {
    // Bound claims are checked in order, up to the first whose volume does not exist.
    bool lacks_a_volume = false;
    NodeSet reached = world_.catalog().all_nodes();
    for (const kube::VolumeClaim* claim : claims_.bound) {
      const kube::PersistentVolume* volume = world_.catalog().inventory().volumes.find(binder_.volume_name(*claim));
      lacks_a_volume = volume == nullptr;
      if (lacks_a_volume) break;
      reached &= binder_.nodes_reached_by(*volume);
    }
    batch.for_each([&](NodeId node, auto refuse) {
      const auto add = [&](bool holds, std::string_view reason) {
        if (holds) refuse(Code::unresolvable, reason);
      };
      const VolumeBinder::Plan plan = claims_.delayed.empty() ? VolumeBinder::Plan() : binder_.plan_for(claims_, node);
      add(!reached.test(node) || plan.is_out_of_reach, "node(s) didn't match PersistentVolume's node affinity");
      add(plan.lacks_volumes, "node(s) didn't find available persistent volumes to bind");
      add(plan.lacks_capacity, "node(s) did not have enough free storage");
      add(lacks_a_volume && reached.test(node),
          "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)");
    });
  }

  /// It scores only with the feature gate StorageCapacityScoring, which is not modelled.
  Status pre_score(Attempt&, const NodeSample&) override { return Status::skip(); }

  Status reserve(Attempt& attempt, NodeId node) override {
    if (!claims_.delayed.empty()) binder_.assume(attempt.id, node, binder_.plan_for(claims_, node));
    return {};
  }

  void unreserve(Attempt& attempt, NodeId) override { binder_.revert(attempt.id); }

  Status pre_bind(Attempt& attempt, NodeId node) override {
    if (attempt.spec().volumes.empty()) return {};
    for (const kube::VolumeClaim* claim : binder_.commit(attempt.id)) {
      const std::optional<kube::Labels>& topology = binder_.binding_of(*claim)->topology;
      world_.notes().assume(
          "volume-provisioned",
          fmt::format("PersistentVolumeClaim {} is taken as provisioned for node {}, and reachable from {}",
                      claim->meta.key(), world_.catalog().node_name(node),
                      topology ? "the nodes with " + kube::LabelSelector::of(*topology).text() : "it alone"));
    }
    return {};
  }

 private:
  World& world_;
  VolumeBinder& binder_;
  VolumeBinder::PodClaims claims_;
};

PluginFactory configure_volume_binding(const doc::Field& args, kube::Notes& notes) {
  allow_args(args, {"bindTimeoutSeconds", "shape"});
  args["bindTimeoutSeconds"].integer_in(0, INT64_MAX, 0);

  return without_args<VolumeBinding>(args, notes);
}

}  // namespace

PluginKind volume_binding_plugin() {
  using enum Point;
  return {"VolumeBinding",
          {pre_filter, filter, pre_score, score, reserve, pre_bind},
          configure_volume_binding,
          "not found"};
}

}  // namespace koord::sim
