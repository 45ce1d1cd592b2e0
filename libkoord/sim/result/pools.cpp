#include "sim/result/pools.hpp"

namespace koord::sim {

std::size_t PoolsResult::added() const {
  std::size_t count = 0;
  for (const PoolResult& pool : pools) count += pool.added.size();
  return count;
}

std::optional<Cost> PoolsResult::cost() const {
  std::optional<Cost> sum;
  for (const PoolResult& pool : pools) {
    if (!pool.price) continue;
    if (!sum) sum.emplace();
    sum->before += *pool.price * static_cast<double>(pool.before);
    sum->after += *pool.price * static_cast<double>(pool.after());
  }
  return sum;
}

std::size_t PoolsResult::nodes_without_price() const {
  std::size_t count = other_nodes;
  for (const PoolResult& pool : pools) count += pool.price ? 0 : pool.before + pool.added.size();
  return count;
}

void PoolsResult::continue_from(const PoolsResult& earlier) {
  other_nodes = earlier.other_nodes;
  for (std::size_t at = 0; at < pools.size(); ++at) {
    PoolResult& pool = pools[at];
    const PoolResult& first = earlier.pools[at];
    const std::size_t after = pool.after();
    pool.added.insert(pool.added.begin(), first.added.begin(), first.added.end());
    pool.pods.insert(pool.pods.begin(), first.pods.begin(), first.pods.end());
    // A step may also bring Nodes of its own, or uncordon some.
    pool.before = std::max(first.before + pool.added.size(), after) - pool.added.size();
    pool.removed = pool.before + pool.added.size() - after;
  }
}

}  // namespace koord::sim
