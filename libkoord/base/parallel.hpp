#pragma once

#include <cstddef>
#include <functional>

namespace koord {

/// The processors that this process may run on.
std::size_t usable_cores();

/// Calls `work` with each number below `count`, on all cores. If calls throw, the lowest number's fault is rethrown.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace koord
