#include "sim/replay/expectations.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/scenario/findings.hpp"

namespace koord::sim {
namespace {

using ReplayedPods = std::vector<const ReplayedPod*>;

bool has_run(const ReplayedPod* pod) { return pod->start && !pod->has_failed(); }

Finding find_pods_that_never_run(const ReplayedPods& pods) {
  PodList stuck;
  for (const ReplayedPod* pod : pods) {
    if (!has_run(pod)) stuck.push_back(pod->pod);
  }
  if (stuck.empty()) return {true, counted(pods.size(), "pod") + " ran"};
  return {false, "never run to their end: " + some_pods(stuck), share_of(stuck.size(), pods.size())};
}

Finding find_preempted_pods(const ReplayedPods& pods) {
  PodList victims;
  for (const ReplayedPod* pod : pods) {
    if (pod->evicted_by != nullptr) victims.push_back(pod->pod);
  }
  if (victims.empty()) return {true, "none evicted"};
  return {false, "evicted: " + some_pods(victims), share_of(victims.size(), pods.size())};
}

Finding find_longest_wait(const ReplayedPods& pods, Duration limit) {
  const auto wait_of = [](const ReplayedPod* pod) { return has_run(pod) ? pod->wait : Duration::max(); };
  const ReplayedPod* worst = std::ranges::max(pods, {}, wait_of);
  const std::string name = worst->pod->meta.key();
  if (!has_run(worst)) return {false, name + " never runs to its end", 1};
  if (worst->wait <= limit) return {true, "the longest wait is " + duration_text(worst->wait)};
  const std::chrono::duration<double> excess = worst->wait - limit;
  return {false, fmt::format("{} waits {}", name, duration_text(worst->wait)), excess / worst->wait};
}

Finding find_in_replay(const Expectation& expectation, const ReplayResult& result) {
  ReplayedPods pods;
  for (const ReplayedPod& pod : result.pods) {
    if (expectation.selects(pod.pod->meta, *result.inventory)) pods.push_back(&pod);
  }
  if (pods.empty()) return {false, "no pod that arrives matches"};
  using enum Expectation::Kind;
  if (expectation.kind == all_placed) return find_pods_that_never_run(pods);
  if (expectation.kind == no_victims) return find_preempted_pods(pods);
  if (expectation.kind == max_wait) return find_longest_wait(pods, expectation.longest_wait);
  return find_share_placed(expectation, std::ranges::count_if(pods, has_run), pods.size());
}

}  // namespace

std::vector<Verdict> judge(std::span<const Expectation> expectations, const ReplayResult& result, std::uint64_t seed) {
  std::vector<Verdict> verdicts;
  for (const Expectation& expectation : expectations)
    verdicts.push_back(verdict_of(expectation.title, find_in_replay(expectation, result), seed));
  verdicts.push_back(catch_all_verdict(result.faults.empty() ? Finding{true} : Finding{false, result.faults[0]}, seed));
  return verdicts;
}

}  // namespace koord::sim
