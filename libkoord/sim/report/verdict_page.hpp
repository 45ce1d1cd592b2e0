#pragma once

#include "sim/report/page.hpp"
#include "sim/result/answer.hpp"

/// The parts of a Page that every question has.
namespace koord::sim {

/// Puts the verdict in front of the headline, and adds what the expectations and the seeds found.
void add_verdicts(Page& page, const Answer& answer);

/// Assumptions, accepted gaps and warnings, with one line for each code.
void add_notes(Page& page, const Answer& answer, Layout layout);

/// The command, and the age of the dump.
std::vector<std::string> input_lines(const Answer& answer);

}  // namespace koord::sim
