#pragma once

#include "sim/framework/world.hpp"
#include "sim/result/koordinator_result.hpp"

namespace koord::sim {

std::vector<QuotaResult> quota_results(const World& world);
std::vector<ReservationResult> reservation_results(const World& world);

}  // namespace koord::sim
