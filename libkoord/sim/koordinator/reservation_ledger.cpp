// Follows cache.go, transformer.go and controller/controller.go in Koordinator's pkg/scheduler/plugins/reservation.
#include "sim/koordinator/reservation_ledger.hpp"

#include <fmt/core.h>

#include "base/timestamp.hpp"

namespace koord::sim {

ReservationLedger::ReservationLedger(World& world)
    : world_(&world),
      table_(&world.catalog().derived<ReservationTable>()),
      rooms_(table_->entries().size()),
      nodes_with_open_(world.catalog().no_nodes()),
      node_changes_seen_(world.cluster().node_changes()) {
  for (ReservationId id = 0; id < rooms_.size(); ++id) {
    const ReservationTable::Entry& entry = table_->entries()[id];
    rooms_[id].taken.resize(entry.parts.size());
    if (entry.expires) expiries_.emplace(*entry.expires, id);
    if (entry.phase == ReservationPhase::pending) {
      pending_.insert(id);
    } else if (entry.node == no_node || !world.cluster().nodes().test(entry.node)) {
      end(id, ReservationPhase::failed, "its node is gone");
    } else {
      make_available(id, entry.node);
    }
  }
  if (rooms_.empty()) return;
  read_pods_inside();
  for (ReservationId id = 0; id < rooms_.size(); ++id) {
    const ReservationTable::Entry& entry = table_->entries()[id];
    const bool is_spent = entry.allocates_once && (entry.has_had_a_pod || !rooms_[id].pods.empty());
    if (is_spent && rooms_[id].phase == ReservationPhase::available) end(id, ReservationPhase::succeeded);
  }
  end_lapsed();
}

void ReservationLedger::read_pods_inside() {
  for (const auto& [node, ids] : by_node_) {
    for (const PodId pod : world_->cluster().pods_on(node)) {
      const auto allocated =
          koordinator::read_annotation<koordinator::ReservationAllocated>(world_->catalog().pod(pod).meta, "Pod");
      const ReservationId id = allocated ? table_->find(allocated->name) : no_reservation;
      if (id == no_reservation || rooms_[id].node != node) continue;
      // An earlier Reservation may have had the name.
      const std::string& uid = table_->entries()[id].meta->uid;
      if (uid.empty() || allocated->uid.empty() || uid == allocated->uid) put_inside(pod, id);
    }
  }
}

/// A run that goes on from another does not try again what was pending there.
std::unique_ptr<SharedState> ReservationLedger::carry_to(World& world) const {
  auto carried = std::make_unique<ReservationLedger>(*this);
  carried->world_ = &world;
  carried->served_.clear();
  for (const ReservationId id : std::exchange(carried->pending_, {})) carried->rooms_[id].message.clear();
  return carried;
}

bool ReservationLedger::takes_pods(ReservationId id) const {
  return rooms_[id].phase == ReservationPhase::available &&
         (!table_->entries()[id].allocates_once || rooms_[id].pods.empty());
}

std::span<const ReservationId> ReservationLedger::on_node(NodeId node) const {
  const auto found = by_node_.find(node);
  return found != by_node_.end() ? found->second : std::span<const ReservationId>();
}

void ReservationLedger::update_aside(ReservationId id) {
  Room& room = rooms_[id];
  if (room.node == no_node) return;
  world_->set_aside(room.node, room.aside, -1);
  room.aside.clear();
  if (room.phase != ReservationPhase::available || room.is_open) return;
  const std::vector<ReservationTable::Part>& parts = table_->entries()[id].parts;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    if (room.taken[at] < parts[at].held)
      room.aside.push_back({parts[at].resource, parts[at].held - static_cast<std::int64_t>(room.taken[at])});
  }
  world_->set_aside(room.node, room.aside, +1);
}

void ReservationLedger::make_available(ReservationId id, NodeId node) {
  rooms_[id].phase = ReservationPhase::available;
  rooms_[id].node = node;
  rooms_[id].message.clear();
  std::vector<ReservationId>& neighbours = by_node_[node];
  neighbours.insert(std::ranges::upper_bound(neighbours, id), id);
  pending_.erase(id);
  ++version_;
  update_aside(id);
}

void ReservationLedger::end(ReservationId id, ReservationPhase phase, std::string message) {
  rooms_[id].phase = phase;
  rooms_[id].message = std::move(message);
  if (const std::optional<std::int64_t>& expires = table_->entries()[id].expires) expiries_.erase({*expires, id});
  pending_.erase(id);
  has_new_room_ = true;
  ++version_;
  update_aside(id);
}

void ReservationLedger::open_only(std::span<const ReservationId> ids) {
  if (std::ranges::equal(ids, open_)) return;
  std::vector<ReservationId> changed;
  std::ranges::set_symmetric_difference(ids, open_, std::back_inserter(changed));
  for (const ReservationId id : changed) {
    rooms_[id].is_open = !rooms_[id].is_open;
    update_aside(id);
  }
  for (const ReservationId id : open_) nodes_with_open_.reset(rooms_[id].node);
  open_.assign(ids.begin(), ids.end());
  for (const ReservationId id : open_) nodes_with_open_.set(rooms_[id].node);
}

void ReservationLedger::attempt_begins(PodId pod) {
  if (!open_.empty() && !served_.contains(world_->catalog().class_of(pod).spec->scheduler_name)) open_only({});
}

ReservationId ReservationLedger::holder_of(PodId pod) const {
  const auto found = holders_.find(pod);
  return found != holders_.end() ? found->second : no_reservation;
}

void ReservationLedger::put_inside(PodId pod, ReservationId id) {
  holders_[pod] = id;
  count_pod(pod, +1);
}

void ReservationLedger::count_pod(PodId pod, int sign) {
  const ReservationId id = holder_of(pod);
  if (id == no_reservation) return;
  const ReservationTable::Entry& entry = table_->entries()[id];
  Room& room = rooms_[id];
  if (sign > 0) {
    room.pods.push_back(pod);
  } else {
    std::erase(room.pods, pod);
  }
  for (std::size_t at = 0; at < entry.parts.size(); ++at) {
    const std::int64_t amount = amount_of(world_->catalog().class_of(pod).holds, entry.parts[at].resource);
    if (entry.parts[at].is_counted) room.taken[at] += __int128{sign} * amount;
  }
  if (entry.allocates_once) ++version_;
  update_aside(id);
}

void ReservationLedger::pod_removed(PodId pod, NodeId /*node*/) {
  if (rooms_.empty() || table_->of_reserve_pod(pod) != no_reservation) return;
  count_pod(pod, -1);
  holders_.erase(pod);
  has_new_room_ = true;
}

void ReservationLedger::pod_failed(PodId pod, std::string_view cause, bool /*is_withdrawn*/) {
  if (const ReservationId id = table_->of_reserve_pod(pod); id != no_reservation && pending_.contains(id))
    rooms_[id].message = cause;
}

bool ReservationLedger::pod_bound(PodId pod) {
  if (rooms_.empty()) return false;
  const ReservationId id = table_->of_reserve_pod(pod);
  if (id == no_reservation) {
    const ReservationId holder = holder_of(pod);
    if (holder != no_reservation && table_->entries()[holder].allocates_once) end(holder, ReservationPhase::succeeded);
    return false;
  }
  if (world_->annotations().contains(pod)) {
    world_->notes().gap("koordinator-reservation", table_->entries()[id].meta->place("Reservation"),
                        "would get CPUs, NUMA nodes or GPUs of its own, which is not modelled");
  }
  const NodeId node = world_->cluster().node_of(pod);
  world_->remove(pod);
  // One may have expired while its reserve pod was queued.
  if (rooms_[id].phase == ReservationPhase::pending) make_available(id, node);
  return true;
}

bool ReservationLedger::has_work() const {
  if (rooms_.empty()) return false;
  return (has_new_room_ && !pending_.empty()) || node_changes_seen_ != world_->cluster().node_changes() ||
         (!expiries_.empty() && expiries_.begin()->first < world_->present());
}

void ReservationLedger::expire_before(std::int64_t time) {
  while (!expiries_.empty() && expiries_.begin()->first < time) {
    const auto [expiry, id] = *expiries_.begin();
    end(id, ReservationPhase::failed, "it expired at " + timestamp_text(expiry));
  }
}

std::optional<std::int64_t> ReservationLedger::next_expiry() const {
  if (expiries_.empty()) return std::nullopt;
  return expiries_.begin()->first - world_->catalog().inventory().newest_timestamp;
}

bool ReservationLedger::end_expired() {
  const std::uint32_t version_before = version_;
  expire_before(world_->present() + 1);
  return version_ != version_before;
}

bool ReservationLedger::end_lapsed() {
  const std::uint32_t version_before = version_;
  expire_before(world_->present());
  if (node_changes_seen_ != world_->cluster().node_changes()) {
    node_changes_seen_ = world_->cluster().node_changes();
    has_new_room_ = true;
    for (ReservationId id = 0; id < rooms_.size(); ++id) {
      if (rooms_[id].phase == ReservationPhase::available && !world_->cluster().nodes().test(rooms_[id].node))
        end(id, ReservationPhase::failed, "its node is gone");
    }
  }
  return version_ != version_before;
}

std::vector<PodId> ReservationLedger::take_pending() {
  if (!std::exchange(has_new_room_, false)) return {};
  std::vector<PodId> pods;
  for (const ReservationId id : pending_) {
    const PodId pod = table_->entries()[id].pod;
    const std::string& scheduler = world_->catalog().class_of(pod).spec->scheduler_name;
    if (served_.contains(scheduler)) {
      pods.push_back(pod);
    } else {
      rooms_[id].message =
          fmt::format("its template's schedulerName is \"{}\", which has no Reservation plugin", scheduler);
    }
  }
  std::ranges::sort(pods);
  return pods;
}

}  // namespace koord::sim
