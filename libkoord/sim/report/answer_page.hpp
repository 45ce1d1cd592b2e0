#pragma once

#include "sim/report/page.hpp"
#include "sim/result/answer.hpp"

namespace koord::sim {

Page page_of(const Answer& answer, Layout layout);

/// The part of it that a diff has.
Page comparison_page(const Comparison& comparison);

}  // namespace koord::sim
