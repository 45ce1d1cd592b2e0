// Follows Koordinator's pkg/scheduler/plugins/coscheduling/core/core.go and gang_context.go.
#include "sim/koordinator/gang_rounds.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace koord::sim {
namespace {

constexpr char out_of_pods[] = "all pending pods is already been attempted";

}  // namespace

GangRounds::GangRounds(World& world)
    : world_(world),
      catalog_(world.catalog()),
      table_(catalog_.derived<GangTable>()),
      members_(table_.gangs.size()),
      groups_(table_.groups.size()) {
  if (table_.gangs.empty()) return;
  for (PodId pod = 0; pod < catalog_.pod_count(); ++pod) {
    const Gang* gang = gang_of(pod);
    if (gang == nullptr || world.cluster().node_of(pod) == no_node) continue;
    ++members_[id_of(pod)].on_nodes;
    if (gang->definition != nullptr) groups_[gang->group].was_satisfied = true;
  }
}

const Gang* GangRounds::gang_of(PodId pod) const { return id_of(pod) == no_gang ? nullptr : &table_.gangs[id_of(pod)]; }

bool GangRounds::is_satisfied_for_good(const Gang& gang, GangMatchPolicy usual) const {
  return gang.policy.value_or(usual) == GangMatchPolicy::once_satisfied && groups_[gang.group].was_satisfied;
}

bool GangRounds::has_its_minimum(GangId id, GangMatchPolicy usual, std::int64_t more) const {
  const Gang& gang = table_.gangs[id];
  const bool counts_running = gang.policy.value_or(usual) == GangMatchPolicy::waiting_and_running;
  return is_satisfied_for_good(gang, usual) ||
         (counts_running ? members_[id].on_nodes : members_[id].waiting) + more >= gang.minimum;
}

Status GangRounds::check_membership(PodId pod) const {
  const Gang& own = *gang_of(pod);
  std::vector<std::string_view> all, absent, undefined;
  bool is_short = false;
  for (const GangId id : table_.groups[own.group].gangs) {
    const Gang& gang = table_.gangs[id];
    all.push_back(gang.name);
    if (!gang.exists) {
      absent.push_back(gang.name);
    } else if (gang.definition == nullptr) {
      undefined.push_back(gang.name);
    }
    is_short = is_short || std::ssize(members_[id].pending) + members_[id].on_nodes < gang.minimum;
  }
  std::vector<std::string> faults;
  if (!absent.empty()) faults.push_back(fmt::format("memberGangs [{}] doesn't exists", join(absent, " ")));
  if (!undefined.empty()) faults.push_back(fmt::format("memberGangs [{}] has not init", join(undefined, " ")));
  if (is_short) faults.push_back(fmt::format("memberGangs [{}] child pod not collect enough", join(all, " ")));
  if (faults.empty()) return {};
  return Status::unresolvable(fmt::format("gangGroup [{}] basic check: {}, current gang: {}, podName: {}",
                                          join(all, " "), join(faults, ", "), own.name, catalog_.pod(pod).meta.key()));
}

Status GangRounds::admit(PodId pod, GangMatchPolicy usual) {
  const Gang& gang = *gang_of(pod);
  if (gang.definition == nullptr) {
    return Status::unresolvable(
        fmt::format("gang has not init, gangName: {}, podName: {}", gang.name, catalog_.pod(pod).meta.key()));
  }
  GroupState& group = groups_[gang.group];
  arrived_.insert(pod);
  if (std::vector<PodId>& pending = members_[id_of(pod)].pending; std::ranges::find(pending, pod) == pending.end()) {
    pending.push_back(pod);
    if (group.culprit != catalog_.class_id(pod)) group.failure.clear();
  }
  return is_satisfied_for_good(gang, usual) || group.untold.contains(pod) ? Status() : check_membership(pod);
}

Status GangRounds::begin_attempt(PodId pod, GangMatchPolicy usual) {
  const Gang& gang = *gang_of(pod);
  // A pod that is only being asked about has not been through the queue.
  if (!arrived_.contains(pod)) return {};
  if (!round_) {
    if (is_satisfied_for_good(gang, usual)) return {};
    GroupState& group = groups_[gang.group];
    const bool was_untold = group.untold.erase(pod) > 0;
    if (was_untold || (!group.failure.empty() && group.fingerprint == fingerprint())) {
      return Status::unresolvable(group.failure);
    }
    const auto could_have_it = [&](GangId id) { return has_its_minimum(id, usual, std::ssize(members_[id].pending)); };
    if (!std::ranges::all_of(table_.groups[gang.group].gangs, could_have_it)) return Status::unresolvable(out_of_pods);
    start_round(gang.group);
  }
  if (const auto at = std::ranges::find(round_->untried, pod); at != round_->untried.end()) {
    round_->untried.erase(at);
    round_->tried.push_back(pod);
  }
  return {};
}

void GangRounds::start_round(std::uint32_t group) {
  groups_[group] = {.was_satisfied = groups_[group].was_satisfied, .fingerprint = fingerprint()};
  round_ = {group};
  for (const GangId id : table_.groups[group].gangs) {
    round_->untried.insert(round_->untried.end(), members_[id].pending.begin(), members_[id].pending.end());
  }
}

Status GangRounds::permit(PodId pod, GangMatchPolicy usual) {
  if (!round_) return {};
  ++members_[id_of(pod)].waiting;
  const std::vector<GangId>& gangs = table_.groups[round_->group].gangs;
  if (std::ranges::all_of(gangs, [&](GangId id) { return has_its_minimum(id, usual); })) {
    const Round round = end_round();
    for (const GangId id : gangs) groups_[table_.gangs[id].group].was_satisfied = true;
    for (const PodId member : round.tried) {
      if (WaitingPod* waiting = world_.waiting_pod(member)) waiting->allow(coscheduling_name);
    }
    for (const PodId member : round.untried) world_.activate(member);
    return {};
  }
  if (round_->untried.empty()) {
    fail_round(out_of_pods);
    return Status::unschedulable(out_of_pods);
  }
  world_.schedule_next(round_->untried.front());
  return {Code::wait};
}

std::vector<PodId> GangRounds::job_of(PodId pod) const {
  std::vector<PodId> job{pod};
  if (round_ && std::ranges::count(round_->tried, pod) > 0)
    job.insert(job.end(), round_->untried.begin(), round_->untried.end());
  return job;
}

void GangRounds::preemption_failed(PodId pod, std::string_view message) {
  if (!round_ || message.empty()) return;
  groups_[round_->group].preemption =
      fmt::format("preemption already attempted by {} with message {}", catalog_.pod(pod).meta.key(), message);
}

std::string_view GangRounds::earlier_preemption(PodId pod, const Status& pre_filter) const {
  const Gang* gang = gang_of(pod);
  if (gang == nullptr || round_ || pre_filter.code != Code::unresolvable) return {};
  return groups_[gang->group].preemption;
}

GangRounds::Round GangRounds::end_round() {
  for (const GangId id : table_.groups[round_->group].gangs) members_[id].waiting = 0;
  return *std::exchange(round_, std::nullopt);
}

void GangRounds::fail_round(std::string message) {
  const Round round = end_round();
  for (const PodId member : round.tried) {
    if (WaitingPod* waiting = world_.waiting_pod(member)) waiting->reject(coscheduling_name, message);
  }
  for (const PodId member : round.untried) world_.schedule_next(member);
  groups_[round.group].untold.insert(round.untried.begin(), round.untried.end());
  groups_[round.group].failure = std::move(message);
}

void GangRounds::pod_added(PodId pod, NodeId node) {
  if (table_.gangs.empty()) return;
  placements_ ^= Hash().add(pod).add(node).value();
  if (id_of(pod) == no_gang) return;
  ++members_[id_of(pod)].on_nodes;
  std::erase(members_[id_of(pod)].pending, pod);
}

void GangRounds::pod_removed(PodId pod, NodeId node) {
  if (table_.gangs.empty()) return;
  placements_ ^= Hash().add(pod).add(node).value();
  if (id_of(pod) != no_gang) --members_[id_of(pod)].on_nodes;
}

void GangRounds::pod_failed(PodId pod, std::string_view cause, bool is_withdrawn) {
  if (!arrived_.contains(pod)) return;
  const bool was_in_round =
      round_ && (std::ranges::count(round_->tried, pod) > 0 || std::ranges::count(round_->untried, pod) > 0);
  if (was_in_round) std::erase(round_->untried, pod);
  std::vector<PodId>& pending = members_[id_of(pod)].pending;
  if (was_in_round || is_withdrawn) std::erase(pending, pod);
  if (is_withdrawn) {
    arrived_.erase(pod);
  } else if (std::ranges::find(pending, pod) == pending.end()) {
    // The pod that failed a round goes last in the next, which may then succeed without it.
    pending.insert(was_in_round ? pending.end() : pending.begin(), pod);
  }
  if (was_in_round) {
    const std::string text = fmt::format(
        R"(GangGroup "{}" gets rejected due to member Pod "{}" is unschedulable with reason "{}", alreadyWaitForBound: {})",
        table_.groups[round_->group].name, catalog_.pod(pod).meta.key(), cause,
        std::ranges::count_if(round_->tried, [&](PodId member) { return world_.waiting_pod(member) != nullptr; }));
    groups_[round_->group].culprit = catalog_.class_id(pod);
    fail_round(text);
  }
}

}  // namespace koord::sim
