#include "sim/result/new_nodes.hpp"

#include <cmath>

namespace koord::sim {

std::vector<std::string> NewNodes::all_names() const {
  std::vector<std::string> all;
  for (const std::vector<std::string>& of_one_kind : names)
    all.insert(all.end(), of_one_kind.begin(), of_one_kind.end());
  return all;
}

std::optional<double> NewNodes::lowest_cost() const {
  if (!is_enough || !lowest_price || !run.pools || !run.pools->cost()) return std::nullopt;
  double cost = *lowest_price;
  for (const PoolResult& pool : run.pools->pools) cost += *pool.price * static_cast<double>(pool.before - pool.removed);
  return cost;
}

std::optional<std::size_t> NewNodes::lowest_count() const {
  if (!is_enough || !lowest_price || (run.pools && run.pools->cost())) return std::nullopt;
  constexpr double rounding_error = 1e-6;
  return static_cast<std::size_t>(std::max(0.0, std::ceil(*lowest_price - rounding_error)));
}

}  // namespace koord::sim
