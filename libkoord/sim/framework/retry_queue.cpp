#include "sim/framework/retry_queue.hpp"

#include <algorithm>

#include "kube/release/behaviour.hpp"

namespace koord::sim {
namespace {

/// A pod that nothing wakes is tried again after five minutes, which a ticker checks every 30 seconds.
constexpr Duration shortest_rest = std::chrono::seconds(300), longest_rest = std::chrono::seconds(330);

/// Those tries fail, and send the pod to the end of the queue. No input tells the ticker's phase, so the time of a
/// pod's last failure is only known within bounds. This is the earliest that it can be, but not before `not_before`.
std::optional<Duration> earliest_last_failure(Duration failed_at, Duration not_before, Duration now) {
  const Duration from = std::max({failed_at, not_before, now - longest_rest});
  const std::int64_t tries = (from - failed_at + longest_rest - Duration(1)) / longest_rest;
  const Duration earliest = std::max(from, failed_at + tries * shortest_rest);
  return earliest <= now ? std::optional(earliest) : std::nullopt;
}

/// A pod that waits for a hint becomes a veteran after this many tries. That bounds the cost of a long queue.
constexpr std::uint32_t most_tries_by_hints = 12;

bool any_profile(std::span<const std::unique_ptr<Handle>> handles, bool (*test)(const Handle&)) {
  return std::ranges::any_of(handles, [&](const std::unique_ptr<Handle>& handle) { return test(*handle); });
}

}  // namespace

bool RetryQueue::QueueOrder::operator()(const Entry& left, const Entry& right) const {
  if (sorter->less(left.pod, right.pod)) return true;
  if (sorter->less(right.pod, left.pod)) return false;
  return std::pair(left.failed_at, left.turn) < std::pair(right.failed_at, right.turn);
}

RetryQueue::RetryQueue(World& world, const Config& config, std::span<const std::unique_ptr<Handle>> handles)
    : world_(world),
      config_(config),
      sorter_(*handles.front()->plugins_at(Point::queue_sort).front().plugin),
      asks_user_code_(any_profile(handles, asks_user_code)),
      keeps_backlog_(!asks_user_code_ && !world.catalog().is_plain()),
      takes_from_backoff_(world.catalog().release().has(kube::Behaviour::idle_scheduler_ends_backoff)),
      has_hints_(world.catalog().release().has(kube::Behaviour::queueing_hints)),
      backlog_(world, any_profile(handles, has_preemption)) {}

void RetryQueue::wake_by_hints(const std::set<PodId>& pods, PodRules rules) {
  if (!rules.any()) return;
  for (const PodId pod : pods) {
    if (const PodState& state = pods_.at(pod); state.rules.overlap(rules)) hinted_.push_back(state.entry);
  }
}

void RetryQueue::room_freed(NodeId node, PodId pod) {
  backlog_.note_room(node);
  something_changed();
  const Catalog& catalog = world_.catalog();
  for (const auto& [id, pods] : held_by_rules_)
    wake_by_hints(pods, PodRules::at_end_of(catalog.class_of(pod), catalog.classes()[id], catalog.release()));
}

void RetryQueue::node_added(NodeId node) {
  backlog_.note_room(node);
  something_changed();
  wakes_awaiting_nodes_ = true;
}

/// A domain that had too few pods may be gone.
void RetryQueue::nodes_lost() {
  for (const auto& [id, pods] : held_by_rules_) wake_by_hints(pods, {.spread = true});
  if (!held_by_rules_.empty() || !awaiting_starts_.empty()) wakes_parked_ = true;
}

void RetryQueue::something_changed() {
  wakes_parked_ = true;
  wakes_timed_out_ = true;
}

void RetryQueue::pod_arrived(PodId pod) {
  if (!pods_.empty()) {
    remove(pod);
    pods_.erase(pod);
  }
  start_timers();
}

void RetryQueue::pod_bound(PodId pod) {
  if (pods_.empty()) return;
  const auto state = pods_.find(pod);
  const bool was_nominated = state != pods_.end() && state->second.nominated != no_node;
  if (was_nominated && world_.catalog().release().has(kube::Behaviour::preemptors_bind_wakes_pods))
    bound_preemptors_priority_ = std::max(priority_of(pod), bound_preemptors_priority_.value_or(INT32_MIN));
  end_nomination(pod);
  pods_.erase(pod);
  backlog_.note_bind();
  start_timers();
  if (std::exchange(has_opaque_refusals_, false)) wakes_parked_ = true;
  const PodClass& bound = world_.catalog().class_of(pod);
  for (const auto& [id, pods] : held_by_rules_) {
    const PodRules rules = PodRules::at_start_of(bound, world_.catalog().classes()[id]);
    wake_by_hints(pods, has_hints_ ? rules : PodRules{.affinity = true, .spread = true});
  }
  for (const ClassId id : awaiting_starts_) {
    if (id == bound.id || PodRules::at_start_of(bound, world_.catalog().classes()[id]).any()) attracted_.insert(id);
  }
}

/// A pod that has timed out gets its try after five minutes only if some pod has arrived or started since. Otherwise it
/// would hold its node in vain again and again, and the run would never end.
void RetryQueue::start_timers() {
  for (const Entry& entry : std::span(timed_out_).subspan(first_without_timer_)) {
    const std::int64_t rests = (world_.now() - entry.failed_at) / longest_rest + 1;
    timers_.emplace(entry.failed_at + rests * longest_rest, entry);
  }
  first_without_timer_ = timed_out_.size();
}

void RetryQueue::attempt_begins(PodId pod) {
  end_nomination(pod);
  if (const NodeId node = world_.nominated_node(pod); node != no_node) pods_[pod].nominated = node;
}

/// Other pods may have failed for the room that was kept for this one.
void RetryQueue::end_nomination(PodId pod) {
  const auto state = pods_.find(pod);
  if (state == pods_.end()) return;
  const NodeId node = std::exchange(state->second.nominated, no_node);
  if (node != no_node && node != world_.nominated_node(pod) && node != world_.cluster().node_of(pod))
    room_freed(node, pod);
}

RetryQueue::Entry RetryQueue::new_entry(PodId pod) {
  ++turns_;
  return {pod, turns_, world_.now(), backlog_.rooms_noted()};
}

void RetryQueue::note_failure(PodId pod, const Refusal& refusal) {
  end_nomination(pod);
  PodState& state = pods_[pod];
  ++state.attempts;
  state.rules = refusal.rules;
  if (backoff_of({.pod = pod}) == config_.max_backoff) {
    const bool waits_for_hint = has_hints_ && refusal.is_only_by_rules && state.attempts < most_tries_by_hints;
    if (!waits_for_hint) state.is_veteran = true;
  }
  ++counts_[priority_of(pod)];
  const ClassId id = world_.catalog().class_id(pod);
  if (!state.is_veteran && refusal.rules.any()) held_by_rules_[id].insert(pod);
  const kube::PodSpec& spec = *world_.catalog().classes()[id].spec;
  const bool has_rules = !spec.pod_affinity.required.empty() || !spec.spread.empty() || refusal.rules.spread;
  if (state.is_veteran && has_rules) veterans_with_rules_[id].insert(pod);
  if (veterans_with_rules_.contains(id) && (refusal.rules.affinity || refusal.rules.spread)) {
    awaiting_starts_.insert(id);
  } else {
    awaiting_starts_.erase(id);
  }
  if (refusal.is_opaque) has_opaque_refusals_ = true;
  if (keeps_backlog_) backlog_.note_refusal(pod, refusal);
}

void RetryQueue::park(PodId pod, const Refusal& refusal) {
  note_failure(pod, refusal);
  if (!refusal.needs_another_node && backlog_.put_back(pod)) return;
  PodState& state = pods_[pod];
  state.entry = new_entry(pod);
  const bool waits_for_hint = has_hints_ && refusal.is_only_by_rules && !state.is_veteran;
  if (waits_for_hint) hint_timers_.emplace(world_.now() + longest_rest, state.entry);
  std::vector<Entry>& entries = refusal.needs_another_node || waits_for_hint ? awaiting_nodes_ : parked_;
  entries.push_back(state.entry);
}

void RetryQueue::park_preemptor(PodId pod) {
  note_failure(pod, {});
  PodState& state = pods_[pod];
  state.entry = new_entry(pod);
  // A line cannot keep a place for it. Its nomination keeps its equals from its room, whichever of them is first.
  if (state.is_veteran) {
    ++early_turns_;
    state.entry.turn = early_turns_;
  }
  parked_.push_back(state.entry);
}

void RetryQueue::park_unreserved(PodId pod, NodeId node) {
  // A gang's pods are tried back to back, so no other has seen the room that they held.
  if (!asks_user_code_) {
    park(pod, {});
    return;
  }
  backlog_.note_room(node);
  wakes_parked_ = true;
  note_failure(pod, {});
  pods_[pod].entry = new_entry(pod);
  timed_out_.push_back(pods_[pod].entry);
}

void RetryQueue::leave(PodId pod) {
  pods_.at(pod).entry.turn = 0;
  const auto count = counts_.find(priority_of(pod));
  --count->second;
  if (count->second == 0) counts_.erase(count);
  const ClassId id = world_.catalog().class_id(pod);
  for (auto* by_class : {&held_by_rules_, &veterans_with_rules_}) {
    const auto pods = by_class->find(id);
    if (pods == by_class->end()) continue;
    pods->second.erase(pod);
    if (pods->second.empty()) by_class->erase(pods);
  }
  if (!veterans_with_rules_.contains(id)) awaiting_starts_.erase(id);
}

bool RetryQueue::remove(PodId pod) {
  const auto state = pods_.find(pod);
  if (state == pods_.end() || (state->second.entry.turn == 0 && !backlog_.remove(pod))) return false;
  leave(pod);
  return true;
}

bool RetryQueue::has_pods_above(std::int32_t priority) const { return counts_.upper_bound(priority) != counts_.end(); }

bool RetryQueue::is_current(const Entry& entry) const {
  if (entry.is_line) return true;
  const auto state = pods_.find(entry.pod);
  return state != pods_.end() && state->second.entry.turn == entry.turn;
}

Duration RetryQueue::backoff_of(const Entry& entry) const {
  if (entry.is_line) return config_.max_backoff;
  Duration backoff = config_.initial_backoff;
  for (std::uint32_t more = pods_.at(entry.pod).attempts; more > 1 && backoff < config_.max_backoff; --more)
    backoff *= 2;
  return std::min(backoff, config_.max_backoff);
}

/// Veterans that have failed one after the other stay together from now on. So they can have one Entry. `entries` have
/// one priority, and are in the order of their failures.
void RetryQueue::join_line(std::vector<Entry>& entries) {
  const std::int32_t priority = priority_of(entries.front().pod);
  const auto may_join = [&](const Entry& entry) {
    return entry.is_line || (pods_.at(entry.pod).is_veteran && world_.nominated_node(entry.pod) == no_node);
  };
  auto line = std::ranges::find(entries, true, &Entry::is_line);
  if (line != entries.end() && !backlog_.has_pods(priority)) {
    entries.erase(line);
    lines_.erase(priority);
    line = entries.end();
  }
  if (!lines_.contains(priority)) line = std::ranges::find_if(entries, may_join);
  if (line == entries.end()) return;

  const auto take_in = [&](const Entry& entry) {
    pods_.at(entry.pod).entry.turn = 0;
    line->rooms_noted = std::min(line->rooms_noted, entry.rooms_noted);
  };
  if (!std::exchange(line->is_line, true)) {
    take_in(*line);
    backlog_.push_back(line->pod);
  }
  const auto joins = [&](const Entry& entry) { return entry.failed_at == line->failed_at && may_join(entry); };
  for (auto after = line + 1; after != entries.end() && joins(*after); ++after) {
    take_in(*after);
    backlog_.push_back(after->pod);
  }
  for (auto before = std::make_reverse_iterator(line); before != entries.rend() && joins(*before); ++before) {
    take_in(*before);
    backlog_.push_front(before->pod);
  }
  lines_[priority] = *line;
  std::erase_if(entries, [&](const Entry& entry) { return !is_current(entry); });
}

/// `last_failure` counts the tries that nothing but the passing of five minutes has caused.
void RetryQueue::requeue(const Entry& entry, Duration last_failure) {
  Duration backoff_end = entry.failed_at + backoff_of(entry);
  Entry queued = entry;
  queued.failed_at = last_failure;
  if (!entry.is_line) pods_.at(entry.pod).attempts += (last_failure - entry.failed_at) / shortest_rest;
  // A backoff lasts through the second in which it ends, and those that end in the same one go by priority.
  if (takes_from_backoff_)
    backoff_end = std::chrono::floor<std::chrono::seconds>(backoff_end) + std::chrono::seconds(1);
  if (backoff_end <= world_.now()) {
    ready_.insert(queued);
    return;
  }
  backoff_.try_emplace(backoff_end, QueueOrder{&sorter_}).first->second.insert(queued);
}

void RetryQueue::wake_parked() {
  std::vector<Entry> woken = std::exchange(hinted_, {});
  if (std::exchange(wakes_parked_, false)) std::ranges::copy(std::exchange(parked_, {}), std::back_inserter(woken));
  if (std::exchange(wakes_awaiting_nodes_, false))
    std::ranges::copy(std::exchange(awaiting_nodes_, {}), std::back_inserter(woken));
  if (std::exchange(wakes_timed_out_, false)) {
    std::ranges::copy(std::exchange(timed_out_, {}), std::back_inserter(woken));
    first_without_timer_ = 0;
    timers_.clear();
  }
  std::ranges::sort(woken, {}, &Entry::turn);
  woken.erase(std::ranges::unique(woken, {}, &Entry::turn).begin(), woken.end());
  std::map<std::int32_t, std::vector<Entry>> by_priority;
  for (const Entry& entry : woken) {
    if (is_current(entry)) by_priority[priority_of(entry.pod)].push_back(entry);
  }
  for (auto& [priority, entries] : by_priority) {
    if (keeps_backlog_) join_line(entries);
    // A pod stays behind the one before it, unless no phase of the ticker would have left it there.
    Duration latest{};
    for (const Entry& entry : entries) {
      std::optional<Duration> last_failure = earliest_last_failure(entry.failed_at, latest, world_.now());
      if (!last_failure) last_failure = earliest_last_failure(entry.failed_at, {}, world_.now());
      latest = std::max(latest, *last_failure);
      requeue(entry, *last_failure);
    }
  }
}

/// If that pod starts, the next of its class follows.
void RetryQueue::wake_first_veteran(ClassId id) {
  if (!awaiting_starts_.contains(id)) return;
  const PodId pod = *veterans_with_rules_.at(id).begin();
  Entry& entry = pods_.at(pod).entry;
  const Duration failed_at = backlog_.remove(pod) ? lines_.at(priority_of(pod)).failed_at : entry.failed_at;
  entry = new_entry(pod);
  entry.failed_at = failed_at;
  requeue(entry, failed_at);
}

void RetryQueue::wake_up_to(std::int32_t priority) {
  const auto woken =
      std::ranges::partition(parked_, [&](const Entry& entry) { return priority_of(entry.pod) > priority; });
  std::ranges::copy(woken, std::back_inserter(hinted_));
  parked_.erase(woken.begin(), woken.end());
}

void RetryQueue::wake_due(std::multimap<Duration, Entry>& timers) {
  while (!timers.empty() && timers.begin()->first <= world_.now()) {
    const Entry entry = timers.extract(timers.begin()).mapped();
    if (is_current(entry)) requeue(entry, entry.failed_at);
  }
}

bool RetryQueue::wake() {
  const std::set<ClassId> attracted = std::exchange(attracted_, {});
  if (!wakes_parked_) {
    for (const ClassId id : attracted) wake_first_veteran(id);
    if (bound_preemptors_priority_) wake_up_to(*std::exchange(bound_preemptors_priority_, std::nullopt));
  }
  if (wakes_parked_ || !hinted_.empty()) wake_parked();
  wake_due(timers_);
  wake_due(hint_timers_);
  while (!backoff_.empty() && backoff_.begin()->first <= world_.now()) {
    ready_.merge(backoff_.begin()->second);
    backoff_.erase(backoff_.begin());
  }
  return !ready_.empty() || bound_preemptors_priority_ || (takes_from_backoff_ && !backoff_.empty());
}

/// Those whose first is next, or null. It may be stale.
RetryQueue::Entries* RetryQueue::next_entries(PodId rival) {
  if (!ready_.empty()) return rival != no_pod && sorter_.less(rival, ready_.begin()->pod) ? nullptr : &ready_;
  while (!backoff_.empty() && backoff_.begin()->second.empty()) backoff_.erase(backoff_.begin());
  return rival == no_pod && takes_from_backoff_ && !backoff_.empty() ? &backoff_.begin()->second : nullptr;
}

PodId RetryQueue::take(PodId rival) {
  while (true) {
    if (const PodId pod = backlog_.is_in_pass() ? backlog_.take_next() : no_pod; pod != no_pod) {
      leave(pod);
      return pod;
    }
    Entries* entries = next_entries(rival);
    if (entries == nullptr) return no_pod;
    const Entry entry = entries->extract(entries->begin()).value();
    if (!is_current(entry)) continue;
    if (!entry.is_line) {
      leave(entry.pod);
      return entry.pod;
    }
    Entry& line = lines_.at(priority_of(entry.pod));
    line = new_entry(entry.pod);
    line.is_line = true;
    parked_.push_back(line);
    backlog_.begin_pass(priority_of(entry.pod), entry.rooms_noted);
  }
}

std::optional<Duration> RetryQueue::next_timer() {
  std::optional<Duration> next;
  for (std::multimap<Duration, Entry>* timers : {&timers_, &hint_timers_}) {
    while (!timers->empty() && !is_current(timers->begin()->second)) timers->erase(timers->begin());
    if (!timers->empty()) next = earlier_of(next, timers->begin()->first);
  }
  return backoff_.empty() ? next : earlier_of(next, backoff_.begin()->first);
}

}  // namespace koord::sim
