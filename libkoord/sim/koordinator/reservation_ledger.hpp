#pragma once

#include <unordered_map>

#include "sim/framework/world.hpp"
#include "sim/koordinator/reservation_table.hpp"

namespace koord::sim {

/// Where each Reservation is, and which pods are inside it. What its pods do not use is set aside on its node, so every
/// plugin sees that room as taken, except while it is open to the pod of an attempt.
class ReservationLedger : public SharedState {
 public:
  struct Room {
    ReservationPhase phase = ReservationPhase::pending;
    NodeId node = no_node;
    std::vector<PodId> pods;
    /// By its pods, for each of its entry's parts.
    std::vector<__int128> taken;
    /// Why it is Pending or Failed. A Pending one without a message has not been tried in this run.
    std::string message;
    bool is_open = false;
    /// What the Cluster has from it now.
    std::vector<Amount> aside;
  };

  explicit ReservationLedger(World& world);
  std::unique_ptr<SharedState> carry_to(World& world) const override;

  const ReservationTable& table() const { return *table_; }
  const Room& room(ReservationId id) const { return rooms_[id]; }
  /// Whether a further pod may be given it.
  bool takes_pods(ReservationId id) const;
  /// Changes whenever an answer of takes_pods() does.
  std::uint32_t version() const { return version_; }
  /// All that were ever placed there.
  std::span<const ReservationId> on_node(NodeId node) const;

  // For the plugin.
  /// The profile of this name places Reservations, and puts pods inside them.
  void serve(std::string_view scheduler_name) { served_.insert(scheduler_name); }
  /// Shows the room of these, which are in order, as free, and that of all others as taken.
  void open_only(std::span<const ReservationId> ids);
  std::span<const ReservationId> open() const { return open_; }
  const NodeSet& nodes_with_open() const { return nodes_with_open_; }
  void put_inside(PodId pod, ReservationId id);
  /// `no_reservation` if the pod is inside none.
  ReservationId holder_of(PodId pod) const;
  /// For a trial, which takes a pod off its node or puts it back. The pod keeps its Reservation, if it has one.
  void count_pod(PodId pod, int sign);

  // For the engine.
  /// Whether end_lapsed() or take_pending() would find any.
  bool has_work() const;
  bool has_pending() const { return !pending_.empty(); }
  /// Ends those that have expired or lost their node, and returns whether there were any.
  bool end_lapsed();
  /// For a run that keeps time: when the next one expires, in seconds from the start of the run.
  std::optional<std::int64_t> next_expiry() const;
  /// Ends those whose time is up by now, this second included, and returns whether there were any.
  bool end_expired();
  /// The reserve pods of the Pending ones, if they are new or room was freed since their last try.
  std::vector<PodId> take_pending();
  /// Returns true for a reserve pod, which then leaves its node to the Reservation. Call it between attempts.
  bool pod_bound(PodId pod);

  void attempt_begins(PodId pod) override;
  void pod_removed(PodId pod, NodeId node) override;
  void pod_failed(PodId pod, std::string_view cause, bool is_withdrawn) override;

 private:
  void expire_before(std::int64_t time);
  void read_pods_inside();
  void make_available(ReservationId id, NodeId node);
  void end(ReservationId id, ReservationPhase phase, std::string message = {});
  /// Brings the Cluster in line with the Room.
  void update_aside(ReservationId id);

  World* world_;
  const ReservationTable* table_;
  std::vector<Room> rooms_;
  std::unordered_map<NodeId, std::vector<ReservationId>> by_node_;
  std::unordered_map<PodId, ReservationId> holders_;
  std::set<std::string_view> served_;
  std::vector<ReservationId> open_;
  NodeSet nodes_with_open_;
  /// Those that this run is to place.
  std::set<ReservationId> pending_;
  /// By the time of expiry, of those that have not ended.
  std::set<std::pair<std::int64_t, ReservationId>> expiries_;
  bool has_new_room_ = true;
  std::uint32_t version_ = 0, node_changes_seen_ = 0;
};

}  // namespace koord::sim
