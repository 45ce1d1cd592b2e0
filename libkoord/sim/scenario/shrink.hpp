#pragma once

#include "sim/engine/engine.hpp"
#include "sim/result/shrink.hpp"

namespace koord::sim {

/// The state in which each node gets its verdict.
enum class Judged {
  as_dumped,  // what the autoscaler sees now, before any controller or the scheduler has acted on it
  at_rest,
};

struct ShrinkSettings {
  Judged judged;
  /// In seconds since 1970.
  std::int64_t now;
  /// Where room is tight, the pods of the nodes that go must find room with more seeds too.
  bool doubts_luck;
};

/// `base` is at rest, and the nodes that can go together are found from there.
Shrink run_shrink(Engine& base, const ShrinkSettings& how, kube::Notes& notes);

}  // namespace koord::sim
