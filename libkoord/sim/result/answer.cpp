#include "sim/result/answer.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace koord::sim {

std::string Verdict::text() const {
  if (holds() || runs == 1) return finding;
  return fmt::format("with {} of {} seeds, first --seed {}: {}", failed_seeds.size(), runs, failed_seeds.front(),
                     finding);
}

std::string Damage::text() const {
  PodList stranded_pods;
  for (const StrandedPod& one : stranded) stranded_pods.push_back(one.pod);
  std::vector<std::string> parts;
  if (!stranded_pods.empty()) parts.push_back("no node for " + some_pods(stranded_pods));
  if (!loss.lost.empty()) parts.push_back("lost: " + some_pods(loss.lost));
  if (!victims.empty()) parts.push_back("evicted: " + some_pods(victims));
  if (!loss.not_evicted.empty()) parts.push_back("cannot evict " + some_pods(loss.not_evicted));
  return join(parts, "; ");
}

std::size_t Drill::harmful() const {
  return std::ranges::count_if(damages, [](const Damage& damage) { return damage.harm() > 0; });
}

std::size_t Answer::fatal_warnings() const {
  return is_strict ? std::ranges::count(notes, kube::Note::Kind::warning, &kube::Note::kind) : 0;
}

}  // namespace koord::sim
