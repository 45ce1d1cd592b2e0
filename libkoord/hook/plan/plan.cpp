#include "hook/plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace koord::hook {

std::size_t Plan::count(Change::Status status) const { return std::ranges::count(changes, status, &Change::status); }

std::string cookie_text(host::Cookie cookie) { return cookie == 0 ? "none" : fmt::format("{:#x}", cookie); }

}  // namespace koord::hook
