#include "sim/scenario/tightness.hpp"

#include "kube/controllers/owners.hpp"
#include "sim/cluster/node_index.hpp"
#include "sim/engine/kubelet/disks.hpp"
#include "sim/koordinator/reservation_ledger.hpp"
#include "sim/plugins/host_ports.hpp"
#include "sim/scenario/contested_room.hpp"
#include "sim/scenario/pod_order.hpp"

namespace koord::sim {
namespace {

bool has_host_ports(const kube::PodSpec& spec, const kube::Release& release) {
  bool has_any = false;
  for_each_host_port(spec, release, [&](const kube::Port&) { has_any = true; });
  return has_any;
}

/// Namespaces are left aside, which can only make more pods rivals.
bool keeps_away(const PodClass& pod, const PodClass& other, const kube::Release& release) {
  const auto selects_other = [&](const kube::AffinityTerm& term) { return term.selector.matches(other.meta->labels); };
  bool is_kept_away = std::ranges::any_of(pod.spec->pod_anti_affinity.required, selects_other);
  for_each_host_port(*pod.spec, release, [&](const kube::Port& own) {
    for_each_host_port(*other.spec, release,
                       [&](const kube::Port& port) { is_kept_away = is_kept_away || clash(own, port); });
  });
  return is_kept_away;
}

/// The labels in any one value of which other pods may force this one to go.
std::vector<std::string_view> confining_labels(const kube::PodSpec& spec) {
  std::vector<std::string_view> labels;
  for (const kube::SpreadConstraint& constraint : spec.spread) {
    if (constraint.is_hard) labels.emplace_back(constraint.topology_key);
  }
  for (const kube::AffinityTerm& term : spec.pod_affinity.required) labels.emplace_back(term.topology_key);
  for (const kube::AffinityTerm& term : spec.pod_anti_affinity.required) {
    if (term.topology_key != kube::hostname_label) labels.emplace_back(term.topology_key);
  }
  return labels;
}

bool has_placement_rules(const kube::PodSpec& spec, const kube::Release& release) {
  return !spec.node_selector.empty() || spec.node_affinity.required || !spec.pod_anti_affinity.required.empty() ||
         !spec.volumes.empty() || !spec.resource_claims.empty() || has_host_ports(spec, release) ||
         !confining_labels(spec).empty();
}

/// The nodes of the pools that could still grow by a tenth, and by two nodes at least.
NodeSet nodes_of_open_pools(const Engine& engine) {
  NodeSet nodes = engine.catalog().no_nodes();
  if (engine.autoscaler() == nullptr) return nodes;
  const auto has_headroom = [](std::size_t size, std::size_t most) {
    return size + std::max<std::size_t>(2, size / 10) <= most;
  };
  if (!has_headroom(engine.cluster().node_count(), engine.catalog().inventory().node_pools->max_nodes_total))
    return nodes;
  for (const PoolGroup& group : engine.input().pool_groups) {
    if (has_headroom(group.size_in(engine.cluster()), group.pool->max)) nodes |= group.members;
  }
  return nodes;
}

/// The pods that the run tried, and those that stood for its new Reservations.
std::vector<PodId> contenders_in(const Engine& engine) {
  std::vector<PodId> pods = engine.tried_pods();
  if (const auto* ledger = engine.scheduler().world().shared_if_made<ReservationLedger>()) {
    for (const ReservationTable::Entry& entry : ledger->table().entries()) {
      if (engine.scheduler().outcome_of(entry.pod) != nullptr) pods.push_back(entry.pod);
    }
  }
  return pods;
}

/// Asks of each kind of pod that the run placed whether the other pods could have taken all its nodes.
class TightnessCheck {
 public:
  TightnessCheck(Engine& engine, const Cluster& start)
      : engine_(engine), catalog_(engine.catalog()), start_(start), pods_(contenders_in(engine)) {
    if (ContestedDevices::are_wanted(engine, pods_)) devices_.emplace(engine, start, pods_);
  }

  bool finds_a_doubt() {
    std::vector<PodId> with_rules, without_rules;
    std::vector<bool> is_seen(catalog_.classes().size());
    std::set<std::pair<ClassId, const DeviceMargin*>> seen_with_devices;
    for (const PodId pod : pods_) {
      const PodClass& pod_class = catalog_.class_of(pod);
      if (node_given_to(pod, engine_) == no_node) continue;
      if (devices_ && pods_.size() > 1 && devices_->is_tied_to_others(pod)) return true;
      // Pods of one class may have claims that were made from different templates.
      if (is_seen[pod_class.id] && !claims_devices(pod)) continue;
      is_seen[pod_class.id] = true;
      if (shares_a_disk(pod_class)) return true;
      if (had_a_node_for_each_pod(pod) || would_get_a_new_node(pod)) continue;
      if (claims_devices(pod) && !seen_with_devices.emplace(pod_class.id, devices_->margin_of(pod)).second) continue;
      (has_placement_rules(*pod_class.spec, catalog_.release()) ? with_rules : without_rules).push_back(pod);
    }
    if (with_rules.empty() && without_rules.empty()) return false;
    room_.emplace(engine_, start_, pods_);
    if (!std::ranges::all_of(with_rules, [&](PodId pod) { return is_sure_of_a_node(pod); })) return true;

    // Those that are left differ only in their requests and tolerations, so most can be settled together.
    const NodeSet open_to_all = usable_nodes({});
    const bool all_have_room = has_room({open_to_all, "", 1}, room_->largest_request());
    for (const PodId pod : without_rules) {
      if (all_have_room && questions_left_ == 0) break;
      if (!is_sure_of_a_node(pod)) return true;
    }
    return false;
  }

 private:
  /// `needed` of the nodes must keep room: among all of them, or with a label, in each of its values.
  struct Demand {
    NodeSet nodes;
    std::string_view label;
    std::size_t needed;
    /// Null for a pod that claims none.
    const DeviceMargin* devices = nullptr;

    auto operator<=>(const Demand&) const = default;
  };

  bool claims_devices(PodId pod) const { return devices_ && !catalog_.class_of(pod).spec->resource_claims.empty(); }

  /// Such a pod starts only if it happens to get the node of the pod that has the disk. A StatefulSet's pod never
  /// exists beside its successor.
  bool shares_a_disk(const PodClass& pod_class) const {
    return pod_class.meta->controller.kind != "StatefulSet" &&
           !catalog_.derived<ExclusiveDisks>().of(pod_class.id).empty();
  }

  /// Another pod takes away one node at most, unless a rule spans several nodes.
  bool had_a_node_for_each_pod(PodId pod) const {
    if (pods_.size() == 1) return true;
    const Outcome* outcome = engine_.scheduler().outcome_of(pod);
    return outcome != nullptr && outcome->feasible_nodes >= pods_.size() &&
           confining_labels(*catalog_.class_of(pod).spec).empty();
  }

  /// With an autoscaler, bad luck costs a node more, and leaves no pod without one.
  bool would_get_a_new_node(PodId pod) const {
    const NodeId node = node_given_to(pod, engine_);
    if (!open_pools_.test(node)) return false;
    const PodClass& pod_class = catalog_.class_of(pod);
    if (pod_class.priority < catalog_.inventory().node_pools->expendable_below) return false;
    const bool may_need_an_old_node = !pod_class.spec->volumes.empty() || pod_class.spec->node_affinity.required ||
                                      pod_class.spec->node_selector.find(kube::hostname_label) != nullptr;
    return catalog_.node(node).planned || !may_need_an_old_node;
  }

  NodeSet usable_nodes(const kube::Tolerations& tolerations) const {
    const auto& index = catalog_.derived<NodeIndex>();
    NodeSet nodes = engine_.cluster().nodes();
    nodes -= index.forbidding(tolerations);
    nodes -= index.cordoned();
    nodes -= engine_.cluster().newly_forbidding(tolerations);
    return nodes;
  }

  bool is_sure_of_a_node(PodId pod) {
    const PodClass& pod_class = catalog_.class_of(pod);
    const DeviceMargin* devices = claims_devices(pod) ? devices_->margin_of(pod) : nullptr;
    if (claims_devices(pod) && devices == nullptr) return false;
    NodeSet allowed = usable_nodes(pod_class.spec->tolerations);
    allowed &= catalog_.derived<NodeIndex>().selected_by(*pod_class.spec);
    allowed.set(node_given_to(pod, engine_));
    for (const std::string_view label : confining_labels(*pod_class.spec)) {
      if (!has_room({allowed, label, 1, devices}, pod_class.wants)) return false;
    }
    // The filters cost as much as placing a pod does, and a script's may have side effects.
    Handle* handle = engine_.scheduler().handle_for(pod);
    if (questions_left_ == 0 || handle == nullptr || handle->runs_user_code())
      return has_room({allowed, "", 1, devices}, pod_class.wants);
    --questions_left_;
    Demand demand{nodes_that_pass(pod, *handle, allowed), "", 0, devices};
    add_rivals(pod, allowed, demand);
    return has_room(demand, pod_class.wants);
  }

  /// As the cluster is now. Resources, claimed devices and spreading are left aside, as the Demands deal with them.
  NodeSet nodes_that_pass(PodId pod, Handle& handle, NodeSet nodes) {
    Attempt attempt = engine_.scheduler().new_attempt(pod);
    std::vector<std::string_view> limited_by;
    if (!handle.run_pre_filters(attempt, limited_by).ok()) return catalog_.no_nodes();
    if (attempt.limit) nodes &= *attempt.limit;
    Rejections rejections;
    handle.run_every_filter(attempt, rejections);
    for (const Rejection& rejection : rejections) {
      if (rejection.plugin == "NodeResourcesFit" || rejection.plugin == "PodTopologySpread") continue;
      if (rejection.plugin == "DynamicResources" && claims_devices(pod)) continue;
      nodes.word(rejection.word) &= ~rejection.bits;
    }
    return nodes;
  }

  /// Pods that cannot share a node with this one need a node each, and any of them could have had the other's.
  void add_rivals(PodId pod, const NodeSet& allowed, Demand& demand) const {
    const PodClass& own = catalog_.class_of(pod);
    const bool is_exclusive =
        !own.spec->pod_anti_affinity.required.empty() || has_host_ports(*own.spec, catalog_.release());
    std::vector<std::optional<bool>> is_rival(is_exclusive || !exclusive_pods_.empty() ? catalog_.classes().size() : 0);
    for (const PodId other : is_exclusive ? pods_ : exclusive_pods_) {
      const PodClass& theirs = catalog_.class_of(other);
      std::optional<bool>& known = is_rival[theirs.id];
      if (!known) known = keeps_away(own, theirs, catalog_.release()) || keeps_away(theirs, own, catalog_.release());
      if (!*known) continue;
      const NodeId node = node_given_to(other, engine_);
      const bool is_on_our_nodes = node != no_node && allowed.test(node);
      if (is_on_our_nodes) demand.nodes.set(node);
      const bool is_bound_elsewhere = node != no_node && !is_on_our_nodes && kube::belongs_to_its_node(*theirs.meta);
      if (other != pod && !is_bound_elsewhere) ++demand.needed;
    }
    ++demand.needed;
  }

  std::vector<PodId> find_exclusive_pods() const {
    std::vector<PodId> pods;
    std::ranges::copy_if(pods_, std::back_inserter(pods),
                         [&](PodId pod) { return !catalog_.class_of(pod).spec->pod_anti_affinity.required.empty(); });
    return pods;
  }

  bool has_room(const Demand& demand, Amounts wants) {
    const auto [for_largest, is_new] = has_room_for_largest_.try_emplace(demand);
    if (is_new) for_largest->second = meets(demand, room_->largest_request());
    return for_largest->second || meets(demand, wants);
  }

  bool meets(const Demand& demand, Amounts wants) {
    std::vector<NodeId> nodes;
    const auto are_ample = [&] {
      return demand.devices != nullptr ? room_->is_ample(nodes, wants, *demand.devices, demand.needed)
                                       : room_->is_ample(nodes, wants, demand.needed);
    };
    if (demand.label.empty()) {
      demand.nodes.for_each([&](NodeId node) { nodes.push_back(node); });
      return are_ample();
    }
    for (const NodeGroup& domain : catalog_.derived<NodeIndex>().topology(demand.label).domains) {
      nodes.clear();
      std::ranges::copy_if(domain.nodes(), std::back_inserter(nodes),
                           [&](NodeId node) { return demand.nodes.test(node); });
      if (!nodes.empty() && !are_ample()) return false;
    }
    return true;
  }

  Engine& engine_;
  const Catalog& catalog_;
  const Cluster& start_;
  const std::vector<PodId> pods_;
  const NodeSet open_pools_ = nodes_of_open_pools(engine_);
  /// Those with a required anti-affinity.
  const std::vector<PodId> exclusive_pods_ = find_exclusive_pods();
  std::optional<ContestedRoom> room_;
  /// Unset if no pod of the run asked for a device.
  std::optional<ContestedDevices> devices_;
  std::map<Demand, bool> has_room_for_largest_;
  /// For how many more pods the filters may be asked.
  int questions_left_ = 32;
};

}  // namespace

bool room_was_tight(Engine& engine, const Cluster& start) {
  if (engine.tried_count() == 0) return false;
  if (engine.tried_count() > 1 && !engine.scheduler().world().evictions().empty()) return true;
  return order_of_pods_may_matter(engine) || TightnessCheck(engine, start).finds_a_doubt();
}

std::size_t seeds_to_try(const Engine& engine) {
  // A run takes time for each pod that it places, and a little for each that is already there.
  const std::size_t work = engine.tried_count() + engine.catalog().pod_count() / 20 + 1;
  return std::clamp<std::size_t>(200'000 / work, 10, 100);
}

}  // namespace koord::sim
