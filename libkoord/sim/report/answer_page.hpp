#pragma once

#include "sim/report/page.hpp"
#include "sim/result/answer.hpp"

namespace koord::sim {

Page page_of(const Answer& answer, Layout layout);

// The parts of it that a diff and a drill have.
Page comparison_page(const Comparisons& comparisons);
Page drill_page(const Drill& drill);

}  // namespace koord::sim
