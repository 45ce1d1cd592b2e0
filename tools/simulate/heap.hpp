#pragma once

#include <functional>

namespace koord::simulate {

/// Runs the program with its heap on transparent huge pages, where that is possible. Faulting small pages in takes a
/// third of the time of a large run on a virtual machine.
int run_on_huge_pages(const std::function<int()>& program);

}  // namespace koord::simulate
