// Follows pkg/scheduler/framework/plugins/volumebinding/volume_binding.go.
#include <fmt/core.h>

#include <cmath>
#include <numeric>
#include "kube/release/behaviour.hpp"
#include "sim/cluster/node_index.hpp"
#include "sim/framework/kept_answers.hpp"
#include "sim/plugins/resource_scoring.hpp"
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

/// The hostnames that a volume's affinity names with the operator In. Follows GetLocalPersistentVolumeNodeNames in
/// pkg/volume/util/util.go.
std::set<std::string_view> hostnames_of(const kube::PersistentVolume& volume) {
  std::set<std::string_view> names;
  if (!volume.node_affinity) return names;
  for (const kube::NodeTerm& term : volume.node_affinity->terms) {
    std::optional<std::vector<std::string_view>> common;
    for (const kube::Requirement& rule : term.expressions) {
      if (rule.key != kube::hostname_label || rule.op != kube::Requirement::Operator::in) continue;
      if (!common) common.emplace(rule.values.begin(), rule.values.end());
      std::erase_if(*common, [&](std::string_view name) { return std::ranges::count(rule.values, name) == 0; });
    }
    if (common) names.insert(common->begin(), common->end());
  }
  return names;
}

class VolumeBinding : public Plugin {
 public:
  /// `shape` has the score at each percentage of a storage class that would be in use.
  VolumeBinding(Handle& handle, std::vector<std::int64_t> shape)
      : world_(handle.world()),
        release_(handle.catalog().release()),
        binder_(world_.shared<VolumeBinder>()),
        shape_(std::move(shape)),
        answers_(handle, binder_.changed_nodes()) {}

  Status pre_filter(Attempt& attempt) override {
    const std::vector<kube::Volume>& volumes = attempt.spec().volumes;
    claims_ = {};
    selected_.clear();
    bool has_claims = false;
    for (std::size_t at = 0; at < volumes.size(); ++at) {
      if (volumes[at].disk) continue;
      has_claims = true;
      std::string fault = fault_of(attempt.pod, volumes[at], binder_.claims_of(attempt.id)[at]);
      if (!fault.empty()) return Status::unresolvable(std::move(fault));
    }
    if (!has_claims) return Status::skip();
    claims_ = binder_.sort_claims(attempt.id);
    if (claims_.has_unbound_immediate) return Status::unresolvable("pod has unbound immediate PersistentVolumeClaims");
    if (!claims_.delayed.empty()) ask_about_delayed_claims();
    if (release_.has(kube::Behaviour::local_volume_narrows_nodes)) return limit_to_nodes_of_local_volumes(attempt);
    return {};
  }

  bool describe_filter(Attempt&, FilterBasis&) override { return true; }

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
    const std::string_view out_of_reach = release_.has(kube::Behaviour::volume_affinity_conflict_message)
                                              ? "node(s) had volume node affinity conflict"
                                              : "node(s) didn't match PersistentVolume's node affinity";
    constexpr std::string_view lacks_volumes = "node(s) didn't find available persistent volumes to bind";
    for (NodeBatch::Lane& lane : batch.lanes()) {
      std::uint64_t to_plan = claims_.delayed.empty() ? 0 : lane.passing;
      std::uint64_t unreached = ~reached.word(lane.word), not_selected = 0;
      for (const SelectedNodes& selected : selected_) {
        (selected.is_provisioned ? unreached : not_selected) |= to_plan & ~selected.nodes.word(lane.word);
        to_plan &= selected.nodes.word(lane.word);
      }
      batch.add_reason(lane, unreached, Code::unresolvable, out_of_reach);
      batch.add_reason(lane, not_selected, Code::unresolvable, lacks_volumes);
      answers_.filter(batch, lane, to_plan, [&](NodeId node, auto refuse) {
        const VolumeBinder::Plan plan = binder_.plan_for(claims_, node);
        if (plan.is_out_of_reach && reached.test(node)) refuse(Code::unresolvable, out_of_reach);
        if (plan.lacks_volumes) refuse(Code::unresolvable, lacks_volumes);
        if (plan.lacks_capacity) refuse(Code::unresolvable, "node(s) did not have enough free storage");
      });
      if (!lacks_a_volume) continue;
      batch.add_reason(lane, reached.word(lane.word), Code::unresolvable,
                       "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)");
    }
  }

  Status pre_score(Attempt&, const NodeSample&) override {
    return release_.has(kube::Behaviour::storage_capacity_scoring) ? Status() : Status::skip();
  }

  /// The mean, rounded to the nearest, of the shape's score for each storage class that the unbound claims draw on.
  Status score(Attempt&, const NodeSample& sample, Scores& scores) override {
    if (claims_.delayed.empty() || !release_.has(kube::Behaviour::storage_capacity_scoring)) return {};
    answers_.score(sample, scores, [&](NodeId node) {
      const std::map<std::string_view, StorageUse> uses = storage_uses_on(node);
      double sum = 0;
      for (const auto& [name, use] : uses) {
        const bool is_full = use.capacity.is_zero() || use.requested > use.capacity;
        sum += static_cast<double>(shape_[is_full ? 100 : percent_of(use.requested.units(), use.capacity.units())]);
      }
      return uses.empty() ? 0 : std::round(sum / static_cast<double>(uses.size()));
    });
    return {};
  }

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
  struct StorageUse {
    Quantity requested, capacity;
  };

  /// Where a claim that already has a selected node lets its pod go.
  struct SelectedNodes {
    NodeSet nodes;
    bool is_provisioned;
  };

  /// Claims with a selected node rule out most nodes at once. On the others, claims of one kind get the same answer.
  void ask_about_delayed_claims() {
    const Catalog& catalog = world_.catalog();
    if (catalog.is_plain()) return;
    Request request;
    for (const VolumeBinder::Delayed& delayed : claims_.delayed) {
      const kube::ClaimSpec& spec = delayed.claim->spec;
      request.add_address(delayed.storage).add_address(delayed.reserved).add(spec.size.text()).add(spec.access_modes);
      request.add(spec.is_block).add(spec.attributes_class).add(spec.selector.text());
      request.add(delayed.selected_node.empty()).add(delayed.topology.has_value());
      if (delayed.selected_node.empty()) continue;
      SelectedNodes& selected = selected_.emplace_back(SelectedNodes{catalog.no_nodes(), delayed.topology.has_value()});
      if (selected.is_provisioned) {
        selected.nodes = catalog.derived<NodeIndex>().matching(kube::LabelSelector::of(*delayed.topology));
      } else if (const NodeId node = catalog.find_node(delayed.selected_node); node != no_node) {
        selected.nodes.set(node);
      }
    }
    answers_.ask(request);
  }

  /// By storage class: the use of the volumes that would be bound. If there are none, it is that of the reported
  /// capacity by the claims that would be provisioned.
  std::map<std::string_view, StorageUse> storage_uses_on(NodeId node) {
    std::map<std::string_view, StorageUse> bound, provisioned;
    const VolumeBinder::Plan plan = binder_.plan_for(claims_, node);
    for (const auto& [claim, volume] : plan.bindings) {
      const kube::StorageClass& storage = *world_.catalog().inventory().storage_classes.find(claim->class_name());
      if (volume != nullptr) {
        bound[storage.meta.name].requested += claim->spec.size;
        bound[storage.meta.name].capacity += volume->size;
      } else if (const kube::StorageCapacity* capacity = binder_.capacity_for(*claim, storage, node)) {
        provisioned[storage.meta.name].requested += claim->spec.size;
        provisioned[storage.meta.name].capacity = capacity->size;
      }
    }
    return bound.empty() ? provisioned : bound;
  }

  /// Those that all bound local volumes have in common. Nothing if none names its nodes, or a volume does not exist.
  std::optional<std::set<std::string_view>> hostnames_of_local_volumes() const {
    std::optional<std::set<std::string_view>> common;
    for (const kube::VolumeClaim* claim : claims_.bound) {
      const kube::PersistentVolume* volume = world_.catalog().inventory().volumes.find(binder_.volume_name(*claim));
      if (volume == nullptr) return std::nullopt;
      std::set<std::string_view> names = hostnames_of(*volume);
      if (names.empty()) continue;
      if (common) std::erase_if(names, [&](std::string_view name) { return !common->contains(name); });
      common = std::move(names);
    }
    return common;
  }

  /// A hostname is taken for a node's name.
  Status limit_to_nodes_of_local_volumes(Attempt& attempt) const {
    const std::optional<std::set<std::string_view>> names = hostnames_of_local_volumes();
    if (!names) return {};
    if (names->empty()) return Status::unresolvable("node(s) didn't satisfy plugin VolumeBinding");
    attempt.limit = world_.catalog().no_nodes();
    for (const std::string_view name : *names) {
      if (const NodeId node = world_.catalog().find_node(name); node != no_node) attempt.limit->set(node);
    }
    return {};
  }

  World& world_;
  const kube::Release& release_;
  VolumeBinder& binder_;
  std::vector<std::int64_t> shape_;
  KeptAnswers answers_;
  VolumeBinder::PodClaims claims_;
  std::vector<SelectedNodes> selected_;
};

PluginFactory configure_volume_binding(const doc::Field& args, kube::Notes&) {
  allow_args(args, {"bindTimeoutSeconds", "shape"});
  args["bindTimeoutSeconds"].integer_in(0, INT64_MAX, 0);
  if (!args["shape"].items().empty()) return with_args<VolumeBinding>(decode_shape(args["shape"]));
  std::vector<std::int64_t> emptiest_first(101);
  std::iota(emptiest_first.rbegin(), emptiest_first.rend(), 0);
  return with_args<VolumeBinding>(std::move(emptiest_first));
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
