#include "sim/framework/backlog.hpp"

#include <algorithm>

#include "base/sorted.hpp"

namespace koord::sim {
namespace {

/// Such claims are made for each pod, so one pod of a class may fit where another does not.
bool has_claims_of_its_own(const kube::PodSpec& spec) {
  const auto is_ephemeral = [](const kube::Volume& volume) { return volume.ephemeral.has_value(); };
  return !spec.resource_claims.empty() || std::ranges::any_of(spec.volumes, is_ephemeral);
}

/// A request of zero fits even on a node that is overfull.
bool covers(std::span<const std::int64_t> room, std::span<const std::int64_t> wanted) {
  return std::ranges::equal(room, wanted,
                            [](std::int64_t has, std::int64_t wants) { return wants <= has || wants == 0; });
}

}  // namespace

void Backlog::note_room(NodeId node) {
  freed_.push_back(node);
  if (!pass_) return;
  pass_->rooms.clear();
  stop_skipping(/*those_that_lack_room=*/true);
}

void Backlog::note_bind() {
  if (pass_) stop_skipping(/*those_that_lack_room=*/false);
}

void Backlog::stop_skipping(bool those_that_lack_room) {
  for (const ClassId id : std::exchange(pass_->skipped, {})) {
    ClassState& state = classes_.at(id);
    if (state.lacks_room && !those_that_lack_room) {
      pass_->skipped.push_back(id);
      continue;
    }
    state.is_skipped = false;
    list(id);
  }
}

Backlog::GroupState& Backlog::state_of(std::uint32_t group) {
  const auto [state, is_new] = groups_.try_emplace(group);
  if (is_new) {
    state->second.first.assign(std::size_t{2} * sizes().groups()[group].first_leaf, no_place);
    state->second.ruled_out = catalog_.no_nodes();
  }
  return state->second;
}

void Backlog::note_refusal(PodId pod, const Refusal& refusal) {
  const ClassId id = catalog_.class_id(pod);
  ClassState& state = classes_[id];
  for (const Rejection& rejection : refusal.ruled_out)
    state_of(sizes().position_of(id).group).ruled_out.word(rejection.word) |= rejection.bits;
  // The rest of a gang only repeats that its first pod failed.
  const bool still_lacks_room = state.lacks_room && state.refused_at == rooms_noted();
  const bool lacks_room = refusal.lacks_room || still_lacks_room;
  state.refused_at = rooms_noted();
  if (lacks_room == state.lacks_room) return;
  unlist(id);
  state.lacks_room = lacks_room;
  list(id);
}

void Backlog::push_front(PodId pod) {
  --front_;
  add(pod, front_);
}

void Backlog::push_back(PodId pod) {
  add(pod, back_);
  ++back_;
}

void Backlog::add(PodId pod, Place place) {
  places_[pod] = place;
  ++lines_[catalog_.class_of(pod).priority].size;
  classes_[catalog_.class_id(pod)].pods.emplace(place, pod);
  list(catalog_.class_id(pod));
}

bool Backlog::remove(PodId pod) {
  const auto entry = places_.extract(pod);
  if (!entry) return false;
  const PodClass& pod_class = catalog_.class_of(pod);
  if (pass_ && pass_->priority == pod_class.priority) pass_->taken[pod] = entry.mapped();
  --lines_[pod_class.priority].size;
  classes_.at(pod_class.id).pods.erase(entry.mapped());
  list(pod_class.id);
  return true;
}

bool Backlog::has_pods(std::int32_t priority) const {
  const auto line = lines_.find(priority);
  return line != lines_.end() && line->second.size > 0;
}

void Backlog::set_leaf(ClassId id, Place place) {
  const auto [group, leaf] = sizes().position_of(id);
  std::vector<Place>& first = state_of(group).first;
  first[leaf] = place;
  for (std::size_t branch = leaf / 2; branch > 0; branch /= 2)
    first[branch] = std::min(first[2 * branch], first[2 * branch + 1]);
  std::set<std::uint32_t>& groups = lines_[catalog_.classes()[id].priority].groups;
  if (first[1] == no_place) {
    groups.erase(group);
  } else {
    groups.insert(group);
  }
}

void Backlog::unlist(ClassId id) {
  ClassState& state = classes_.at(id);
  const Place listed = std::exchange(state.listed, no_place);
  if (listed == no_place) return;
  if (state.lacks_room) {
    set_leaf(id, no_place);
  } else {
    lines_[catalog_.classes()[id].priority].others.erase(listed);
  }
}

/// Lists the class under its first pod, or during a pass, under the first that the pass has not come to.
void Backlog::list(ClassId id) {
  ClassState& state = classes_.at(id);
  const std::int32_t priority = catalog_.classes()[id].priority;
  const bool is_in_this_pass = pass_ && pass_->priority == priority;
  auto next = is_in_this_pass ? state.pods.upper_bound(pass_->place) : state.pods.begin();
  if (state.is_skipped) next = state.pods.end();
  if (next != state.pods.begin()) pass_->advanced.insert(id);
  const Place place = next != state.pods.end() ? next->first : no_place;
  if (place == state.listed) return;
  if (state.lacks_room) {
    set_leaf(id, place);
  } else {
    unlist(id);
    if (place != no_place) lines_[priority].others.emplace(place, id);
  }
  state.listed = place;
}

void Backlog::begin_pass(std::int32_t priority, std::size_t since) { pass_ = Pass{priority, since}; }

std::vector<Backlog::Room>& Backlog::rooms_for(std::uint32_t group) {
  const auto [rooms, is_new] = pass_->rooms.try_emplace(group);
  if (!is_new) return rooms->second;
  std::vector<NodeId> nodes(freed_.begin() + static_cast<std::ptrdiff_t>(pass_->since), freed_.end());
  sort_without_repeats(nodes);
  for (const NodeId node : nodes) {
    if (world_.cluster().nodes().test(node) && !state_of(group).ruled_out.test(node)) rooms->second.push_back({node});
  }
  return rooms->second;
}

void Backlog::measure(Room& room, const ClassesBySize::Group& group) const {
  const Cluster& cluster = world_.cluster();
  room.revision = cluster.revision(room.node);
  room.amounts.clear();
  for (const ResourceId id : group.resources) room.amounts.push_back(cluster.usage(id).free[room.node]);
  const auto count = [&](PodId pod, int sign) {
    for (std::size_t at = 0; at < group.resources.size(); ++at) {
      const __int128 held = amount_of(catalog_.class_of(pod).holds, group.resources[at]);
      room.amounts[at] =
          static_cast<std::int64_t>(std::clamp<__int128>(room.amounts[at] + sign * held, -INT64_MAX, INT64_MAX));
    }
  };
  for (const PodId pod : world_.nominated_to(room.node)) {
    if (catalog_.class_of(pod).priority > group.priority) count(pod, -1);
  }
  if (!preempts_ || !group.may_preempt || cluster.priority_floor() >= group.priority) return;
  for (const PodId pod : cluster.pods_on(room.node)) {
    if (catalog_.class_of(pod).priority < group.priority) count(pod, +1);
  }
}

/// Whether some room might hold a class of the branch. It drops the rooms that can hold no class at all.
bool Backlog::has_room(std::vector<Room>& rooms, const ClassesBySize::Group& group, std::uint32_t branch) const {
  for (std::size_t at = 0; at < rooms.size();) {
    Room& room = rooms[at];
    if (room.revision != world_.cluster().revision(room.node)) {
      measure(room, group);
      if (!covers(room.amounts, group.least_wanted(1))) {
        std::swap(room, rooms.back());
        rooms.pop_back();
        continue;
      }
    }
    if (covers(room.amounts, group.least_wanted(branch))) {
      // It is the likeliest to hold the next one too.
      std::swap(room, rooms.front());
      return true;
    }
    ++at;
  }
  return false;
}

void Backlog::search(std::uint32_t group, std::vector<Room>& rooms, std::uint32_t branch, Found& found) {
  const ClassesBySize::Group& tree = sizes().groups()[group];
  const std::vector<Place>& first = groups_.at(group).first;
  if (first[branch] >= found.place || !has_room(rooms, tree, branch)) return;
  if (branch >= tree.first_leaf) {
    found = {first[branch], tree.classes[branch - tree.first_leaf]};
    return;
  }
  const std::uint32_t left = 2 * branch, right = left + 1;
  const bool left_is_earlier = first[left] < first[right];
  search(group, rooms, left_is_earlier ? left : right, found);
  search(group, rooms, left_is_earlier ? right : left, found);
}

Backlog::Found Backlog::find_first() {
  const Line& line = lines_[pass_->priority];
  Found found;
  if (!line.others.empty()) found = {line.others.begin()->first, line.others.begin()->second};
  for (const std::uint32_t group : line.groups) search(group, rooms_for(group), 1, found);
  return found;
}

PodId Backlog::take_next() {
  for (Found found = find_first(); found.place != no_place; found = find_first()) {
    // Room that preemption frees in the middle of a pass comes too late for the pods that have had their turn.
    if (found.place <= pass_->place) {
      list(found.pod_class);
      continue;
    }
    pass_->place = found.place;
    const PodId pod = classes_.at(found.pod_class).pods.at(found.place);
    remove(pod);
    return pod;
  }
  const Pass ended = *std::exchange(pass_, std::nullopt);
  for (const ClassId id : ended.skipped) classes_.at(id).is_skipped = false;
  for (const ClassId id : ended.advanced) list(id);
  return no_pod;
}

bool Backlog::put_back(PodId pod) {
  if (!pass_) return false;
  const auto entry = pass_->taken.extract(pod);
  if (!entry) return false;
  const PodClass& pod_class = catalog_.class_of(pod);
  ClassState& state = classes_.at(pod_class.id);
  // A Reservation may be for one pod by its name.
  const bool stands_for_its_class =
      !has_claims_of_its_own(*pod_class.spec) && catalog_.inventory().custom_of("Reservation").empty();
  if (stands_for_its_class && !std::exchange(state.is_skipped, true)) pass_->skipped.push_back(pod_class.id);
  add(pod, entry.mapped());
  return true;
}

}  // namespace koord::sim
