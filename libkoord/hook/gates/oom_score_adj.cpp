// Lets a pod say how readily the kernel kills its containers when memory runs out.
// Follows koordlet's runtimehooks/hooks/oomscoreadj. The sandbox keeps the runtime's score, which protects it.

#include "hook/gates/hooks.hpp"

namespace koord::hook {

void oom_score_adj(const Context& context, Desired& desired) {
  if (context.level != Level::container) return;
  if (const koordinator::OomScoreAdjSpec* spec = context.pod->oom_scores.get()) {
    if (const auto own = spec->containers.find(context.container->name); own != spec->containers.end()) {
      desired.set(desired.oom_score, own->second, "the oom-score-adj-spec annotation");
      return;
    }
  }
  if (const koordinator::OomScoreAdj* for_all = context.pod->oom_score.get()) {
    desired.set(desired.oom_score, for_all->score, "the oom-score-adj annotation");
  }
}

}  // namespace koord::hook
