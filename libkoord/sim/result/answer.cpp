#include "sim/result/answer.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"

namespace koord::sim {

std::string Verdict::text() const {
  if (!failed_losses.empty()) return fmt::format("without {}: {}", some_of(failed_losses), finding);
  if (holds() || runs == 1) return finding;
  return fmt::format("with {} of {} seeds, first --seed {}: {}", failed_seeds.size(), runs, failed_seeds.front(),
                     finding);
}

std::string Outage::text() const {
  if (budget == nullptr) return is_lasting() ? "stays at zero" : "is at zero until its pods are made again";
  return fmt::format("{} below the {} that PodDisruptionBudget {} wants", is_lasting() ? "stays" : "dips", wanted,
                     budget->meta.key());
}

std::size_t Damage::lack_of_room() const {
  return std::ranges::count(stranded, false, &StrandedPod::is_held_back) + victims.size();
}

std::string Damage::text() const {
  PodList stranded_pods;
  for (const StrandedPod& one : stranded) stranded_pods.push_back(one.pod);
  std::vector<std::string> parts;
  if (!stranded_pods.empty()) parts.push_back("no node for " + some_pods(stranded_pods));
  if (!loss.lost.empty()) parts.push_back("lost: " + some_pods(loss.lost));
  if (!victims.empty()) parts.push_back("evicted: " + some_pods(victims));
  if (!loss.not_evicted.empty()) parts.push_back("cannot evict " + some_pods(loss.not_evicted));
  if (failed_seeds > 0) parts.push_back(fmt::format("it fails with {} of {} seeds", failed_seeds, seeds));
  return join(parts, "; ");
}

std::size_t Drill::harmful() const {
  return std::ranges::count_if(damages, [](const Damage& damage) { return damage.harm() > 0; });
}

std::size_t Drill::failing() const { return std::ranges::count(damages, true, &Damage::fails); }

bool Drill::has_room() const {
  return std::ranges::all_of(damages, [](const Damage& damage) { return damage.lack_of_room() == 0; });
}

std::size_t Answer::seeds_tried() const {
  return verdicts.empty() ? 1 : std::ranges::max(verdicts, {}, &Verdict::runs).runs;
}

std::size_t Answer::good_seeds() const {
  std::set<std::uint64_t> failed;
  for (const Verdict& verdict : verdicts) failed.insert(verdict.failed_seeds.begin(), verdict.failed_seeds.end());
  return seeds_tried() - failed.size();
}

std::size_t Answer::fatal_warnings() const {
  return is_strict ? std::ranges::count(notes, kube::Note::Kind::warning, &kube::Note::kind) : 0;
}

}  // namespace koord::sim
