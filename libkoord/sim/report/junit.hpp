#pragma once

#include "base/output.hpp"
#include "sim/result/answer.hpp"

namespace koord::sim {

/// There is at least one test case, no two share a name, and one fails if and only if the verdict is bad.
void write_junit(Output& out, const Answer& answer);

}  // namespace koord::sim
