#pragma once

#include <string>

namespace koord::health {

/// Declares a file that a run will write, before any input is read: see base/file_guard.hpp. A clash is bad input. But
/// a path that cannot be reached is no Error yet, as it may lie on the very disk that the checks are to report.
void declare_output(const std::string& path);

}  // namespace koord::health
