#include "sim/replay/use_log.hpp"

#include <algorithm>

namespace koord::sim {
namespace {

double seconds_in(Duration time) { return std::chrono::duration<double>(time).count(); }

double percent_of(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }

std::size_t count_only_in(NodeSet nodes, const NodeSet& others) {
  nodes -= others;
  return nodes.count();
}

}  // namespace

UseLog::UseLog(const Engine& engine)
    : engine_(engine),
      resources_{resource::cpu, resource::memory},
      requested_(engine.catalog().resource_count()),
      allocatable_(requested_.size()),
      is_counted_(engine.catalog().pod_count()) {
  // A report has no room for more, and each costs memory at each change.
  constexpr std::size_t most_resources_followed = 12;
  for (ResourceId id = resource::first_scalar; id < requested_.size() && resources_.size() < most_resources_followed;
       ++id)
    resources_.push_back(id);
  for (std::vector<double>* sums : {&requested_seconds_, &allocatable_seconds_, &last_requested_, &last_allocatable_})
    sums->resize(resources_.size());
  engine.cluster().nodes().for_each([&](NodeId node) {
    for (const PodId pod : engine.cluster().pods_on(node)) count(pod, +1);
  });
  for (const PoolGroup& group : engine.input().pool_groups) {
    pools_.push_back({group.pool->name});
    pool_nodes_.push_back(group.members);
    pool_nodes_.back() &= engine.cluster().nodes();
  }
}

void UseLog::count(PodId pod, int sign) {
  is_counted_[pod] = sign > 0;
  running_ += sign;
  for (const auto [resource, value] : engine_.catalog().class_of(pod).holds)
    requested_[resource] += __int128{sign} * value;
}

void UseLog::pod_changed(const PodEvent& event) {
  has_changed_ = true;
  const bool is_on_a_node = is_bound(event.to) && event.node != no_node;
  if (is_on_a_node != is_counted_[event.pod]) count(event.pod, is_on_a_node ? +1 : -1);
}

void UseLog::count_nodes(std::span<const NodeId> upcoming) {
  const Cluster& cluster = engine_.cluster();
  for (const ResourceId id : resources_) {
    allocatable_[id] = 0;
    cluster.nodes().for_each([&](NodeId node) { allocatable_[id] += engine_.catalog().allocatable(id).amount[node]; });
  }
  NodeSet paid_for = cluster.nodes();
  for (const NodeId node : upcoming) paid_for.set(node);
  for (std::size_t at = 0; at < pools_.size(); ++at) {
    NodeSet nodes = engine_.input().pool_groups[at].members;
    nodes &= paid_for;
    pools_[at].added += count_only_in(nodes, pool_nodes_[at]);
    pools_[at].removed += count_only_in(pool_nodes_[at], nodes);
    pools_[at].most_nodes = std::max<std::size_t>(pools_[at].most_nodes, nodes.count());
    pool_nodes_[at] = std::move(nodes);
  }
}

void UseLog::sample(Duration now, std::size_t waiting, std::span<const NodeId> upcoming) {
  const std::pair nodes_now(engine_.cluster().node_changes(), upcoming.size());
  const bool nodes_differ = std::exchange(nodes_seen_, nodes_now) != nodes_now;
  if (!std::exchange(has_changed_, false) && !nodes_differ && waiting == states_.back().waiting) return;
  if (!states_.empty()) {
    const double seconds = seconds_in(now - states_.back().time), hours = seconds / 3600;
    for (std::size_t at = 0; at < resources_.size(); ++at) {
      requested_seconds_[at] += last_requested_[at] * seconds;
      allocatable_seconds_[at] += last_allocatable_[at] * seconds;
    }
    node_hours_ += static_cast<double>(states_.back().nodes) * hours;
    for (std::size_t at = 0; at < pools_.size(); ++at) pools_[at].node_hours += pool_nodes_[at].count() * hours;
    // A state that lasts no time is no peak.
    if (now == states_.back().time) {
      states_.pop_back();
      percents_.resize(states_.size() * resources_.size());
    }
  }
  if (nodes_differ) count_nodes(upcoming);
  states_.push_back({now, waiting, running_, engine_.cluster().node_count() + upcoming.size()});
  for (std::size_t at = 0; at < resources_.size(); ++at) {
    last_requested_[at] = static_cast<double>(requested_[resources_[at]]);
    last_allocatable_[at] = static_cast<double>(allocatable_[resources_[at]]);
    percents_.push_back(percent_of(last_requested_[at], last_allocatable_[at]));
  }
}

ReplaySample UseLog::sample_of(std::size_t first, std::size_t end, std::span<const std::size_t> shown, Duration from,
                               Duration until) const {
  ReplaySample sample{.time = from, .percent_used = std::vector<double>(shown.size())};
  for (std::size_t at = first; at < end; ++at) {
    const State& state = states_[at];
    sample.waiting = std::max(sample.waiting, state.waiting);
    sample.running = std::max(sample.running, state.running);
    sample.nodes = std::max(sample.nodes, state.nodes);
    const Duration lasts = (at + 1 < end ? states_[at + 1].time : until) - std::max(from, state.time);
    const double weight = end - first == 1 ? 1 : seconds_in(lasts) / seconds_in(until - from);
    for (std::size_t column = 0; column < shown.size(); ++column)
      sample.percent_used[column] += weight * percents_[at * resources_.size() + shown[column]];
  }
  return sample;
}

std::vector<ReplaySample> UseLog::thinned_samples(std::span<const std::size_t> shown) const {
  constexpr std::int64_t most_samples = 400;
  std::vector<ReplaySample> samples;
  const std::size_t last = states_.size() - 1;
  if (last <= most_samples) {
    for (std::size_t at = 0; at < last; ++at) samples.push_back(sample_of(at, at + 1, shown, states_[at].time, {}));
  } else {
    const Duration step = states_[last].time / most_samples;
    for (std::int64_t part = 0; part < most_samples; ++part) {
      const Duration from = part * step, until = part + 1 < most_samples ? from + step : states_[last].time;
      const std::size_t first = std::ranges::upper_bound(states_, from, {}, &State::time) - states_.begin() - 1;
      const std::size_t end = std::ranges::lower_bound(states_, until, {}, &State::time) - states_.begin();
      samples.push_back(sample_of(first, end, shown, from, until));
    }
  }
  samples.push_back(sample_of(last, last + 1, shown, states_[last].time, {}));
  return samples;
}

void UseLog::finish(ReplayResult& result) const {
  result.duration = states_.back().time;
  std::vector<std::size_t> shown;
  for (std::size_t at = 0; at < resources_.size(); ++at) {
    UseOverTime use{engine_.catalog().allocatable(resources_[at]).name};
    for (std::size_t state = 0; state < states_.size(); ++state)
      use.peak = std::max(use.peak, percents_[state * resources_.size() + at]);
    use.mean = states_.size() == 1 ? use.peak : percent_of(requested_seconds_[at], allocatable_seconds_[at]);
    if (use.peak == 0 && resources_[at] >= resource::first_scalar) continue;
    shown.push_back(at);
    result.use.push_back(std::move(use));
  }
  result.samples = thinned_samples(shown);
  result.node_hours = node_hours_;
  result.pools = pools_;
  for (std::size_t at = 0; at < pools_.size(); ++at) {
    const std::optional<double>& price = engine_.input().pool_groups[at].pool->price;
    if (!price) continue;
    result.pools[at].cost = *price * pools_[at].node_hours;
    result.cost = result.cost.value_or(0) + *result.pools[at].cost;
  }
}

}  // namespace koord::sim
