#pragma once

#include "doc/writer.hpp"
#include "sim/report/page.hpp"
#include "sim/result/replay.hpp"

namespace koord::sim {

Page replay_page(const ReplayResult& result, Layout layout);
Page replay_comparison_page(const ReplayComparison& comparison);

/// Each writes members of an open object.
void write_replay(doc::Writer& out, const ReplayResult& result);
void write_replay_comparison(doc::Writer& out, const ReplayComparison& comparison);

}  // namespace koord::sim
