#pragma once

#include "sim/framework/scheduler.hpp"
#include "sim/report/page.hpp"

namespace koord::sim {

/// A run to draw, with the scores of its explained pods.
struct Picture {
  std::string heading;
  const Scheduler* run;
};

/// One file that loads nothing and runs no script.
void write_html(Output& out, const Page& page, std::span<const Picture> pictures);

/// The heat maps, and the switch that picks their resource.
void write_heat_maps(Output& out, std::span<const Picture> pictures);

}  // namespace koord::sim
