#pragma once

#include "sim/framework/world.hpp"
#include "sim/koordinator/gangs.hpp"

namespace koord::sim {

constexpr std::string_view coscheduling_name = "Coscheduling";

/// Places a group of gangs in one round: its pods are tried back to back, each waiting on its node, until every gang
/// has its minimum. The first pod that fails, or running out of pods, ends the round and frees the nodes. So no pod
/// ever waits for long, and a gang's timeout and mode change no outcome.
///
/// `usual` is the policy of a gang that names none.
class GangRounds : public SharedState {
 public:
  explicit GangRounds(World& world);

  /// Null for a pod that is in no gang.
  const Gang* gang_of(PodId pod) const;

  /// PreEnqueue of a pod that is in a gang: it is held back until each gang of its group has enough pods.
  Status admit(PodId pod, GangMatchPolicy usual);
  /// Its PreFilter, which starts a round if none is under way, or repeats why the last one failed.
  Status begin_attempt(PodId pod, GangMatchPolicy usual);
  /// Its Permit: it waits, unless it is the pod that completes the group, or the last that could have.
  Status permit(PodId pod, GangMatchPolicy usual);

  /// The pods that preempt together: this one first, and if it is in a round, those that are yet to be tried.
  std::vector<PodId> job_of(PodId pod) const;
  /// The pod's preemption has failed, and its round will. The other pods of the round are told why.
  void preemption_failed(PodId pod, std::string_view message);
  /// What a pod that only repeats why its round failed says of preemption. Empty for any other.
  std::string_view earlier_preemption(PodId pod, const Status& pre_filter) const;

  void pod_added(PodId pod, NodeId node) override;
  void pod_removed(PodId pod, NodeId node) override;
  void pod_failed(PodId pod, std::string_view cause, bool is_withdrawn) override;

 private:
  struct Members {
    /// Those that have reached the queue and are on no node, in the order in which a round tries them.
    std::vector<PodId> pending;
    std::int64_t on_nodes = 0, waiting = 0;
  };

  struct GroupState {
    bool was_satisfied = false;
    /// Why the last round failed, or empty. It holds for as long as the cluster has this fingerprint.
    std::string failure;
    std::uint64_t fingerprint = 0;
    /// Of the pod that did not fit.
    std::optional<ClassId> culprit;
    /// What came of its preemption, or empty.
    std::string preemption;
    /// Pods that the failed round did not reach. They are tried next, only to get its message.
    std::set<PodId> untold;
  };

  struct Round {
    std::uint32_t group;
    std::deque<PodId> untried;
    std::vector<PodId> tried;
  };

  GangId id_of(PodId pod) const { return table_.by_class[catalog_.class_id(pod)]; }
  /// Under once-satisfied, a group that has had its minimum holds back no further pod.
  bool is_satisfied_for_good(const Gang& gang, GangMatchPolicy usual) const;
  /// With `more` of its pods waiting.
  bool has_its_minimum(GangId id, GangMatchPolicy usual, std::int64_t more = 0) const;
  std::uint64_t fingerprint() const { return Hash().add(placements_).add(world_.cluster().node_changes()).value(); }
  Status check_membership(PodId pod) const;
  void start_round(std::uint32_t group);
  /// Returns the round, with no pod counted as waiting any more.
  Round end_round();
  void fail_round(std::string message);

  World& world_;
  const Catalog& catalog_;
  const GangTable& table_;
  std::vector<Members> members_;    // by gang
  std::vector<GroupState> groups_;  // by group
  /// The members that have reached the queue and were not withdrawn.
  std::set<PodId> arrived_;
  std::optional<Round> round_;
  /// The same again whenever the same pods are on the same nodes.
  std::uint64_t placements_ = 0;
};

}  // namespace koord::sim
