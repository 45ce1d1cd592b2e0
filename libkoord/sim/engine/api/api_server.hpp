#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "kube/admission/quota.hpp"
#include "sim/engine/api/ownership.hpp"
#include "sim/engine/api/pod_event.hpp"
#include "sim/engine/api/races.hpp"
#include "sim/framework/world.hpp"

namespace koord::sim {

/// Which pods and claims exist, and the only way to change that.
///
/// The catalog holds every pod that a run may need, so making a pod brings a planned one to life. A PodId is used again
/// for a successor that would be the same in all but its uid.
class ApiServer {
 public:
  class Watcher {
   public:
    /// Called after each change, before the next. It must make none of its own.
    virtual void pod_changed(const PodEvent& event) = 0;

   protected:
    ~Watcher() = default;
  };

  /// A pod that has been made, and that neither the scheduler nor a kubelet has seen.
  struct NewPod {
    PodId pod;
    /// Its spec.nodeName, or empty.
    std::string_view node_name;
  };

  /// With the pods of the input.
  ApiServer(World& world, kube::QuotaLedger quotas, Races races, Watcher& watcher);
  /// Goes on from `earlier`, in a world that goes on from its own.
  ApiServer(const ApiServer& earlier, World& world, Races races, Watcher& watcher);

  World& world() const { return world_; }
  const Catalog& catalog() const { return world_.catalog(); }
  const Ownership& ownership() const { return ownership_; }
  const Races& races() const { return races_; }
  Phase phase(PodId pod) const { return phases_[pod]; }
  bool exists(const kube::VolumeClaim& claim) const;
  /// Its kubelet does not answer, so no pod starts there.
  bool is_unreachable(NodeId node) const {
    return unreachable_in_input_.test(node) || world_.cluster().unreachable().test(node);
  }
  /// A pod that is deleted there stays terminating: nothing confirms that it has stopped.
  bool keeps_deleted_pods(NodeId node) const { return node != no_node && keeping_deleted_pods_.test(node); }

  /// Makes an absent pod, and the claims of its own. `model` is its controller's template, which says whether admission
  /// takes it and whether it names a node; it is null for a pod that comes back as it was. Returns the server's message
  /// if the pod is refused.
  std::optional<std::string> create(PodId pod, const kube::Pod* model);
  /// Deletes a pod. It is gone at once, with the claims that it owns, unless its node keeps_deleted_pods().
  void remove(PodId pod, Deleter deleter);
  /// Deletes a claim that no pod uses.
  void remove(const kube::VolumeClaim& claim);
  /// For a pod that exists before and after. Whoever moves it on or off a node does so first.
  void set_phase(PodId pod, Phase phase, Deleter deleter = Deleter::nobody);

  const kube::QuotaLedger& quotas() const { return quotas_; }
  /// Whether they agree with `recount`, the ledger of the input, once it has what was made and deleted since.
  bool quotas_agree(kube::QuotaLedger recount) const;

  /// Those made since the last call.
  std::vector<NewPod> take_new_pods() { return std::exchange(new_pods_, {}); }

  /// Notes that nothing makes this pod again.
  void report_lost(PodId pod) { lost_.push_back(pod); }
  /// Of this run alone.
  const std::vector<PodId>& lost() const { return lost_; }

 private:
  std::optional<std::string> create_claims(const kube::Pod& pod, bool ephemeral);
  void announce(PodId pod, Phase phase, NodeId node, Deleter deleter);

  World& world_;
  Races races_;
  Watcher& watcher_;
  const Ownership& ownership_ = catalog().derived<Ownership>();
  NodeSet unreachable_in_input_, keeping_deleted_pods_;
  std::vector<Phase> phases_;  // by PodId
  kube::QuotaLedger quotas_;
  /// The claims that were made or deleted.
  std::unordered_map<const kube::VolumeClaim*, bool> claim_exists_;
  std::vector<NewPod> new_pods_;
  std::vector<PodId> lost_;
};

}  // namespace koord::sim
