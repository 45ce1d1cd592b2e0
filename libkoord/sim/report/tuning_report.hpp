#pragma once

#include "doc/writer.hpp"
#include "sim/report/page.hpp"
#include "sim/result/tuning.hpp"

namespace koord::sim {

Page tuning_page(const Tuning& tuning);

/// As members of the open object, from its `kind` on.
void write_tuning(doc::Writer& out, const Tuning& tuning);

}  // namespace koord::sim
