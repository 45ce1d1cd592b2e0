#pragma once

#include "sim/report/page.hpp"
#include "sim/result/answer.hpp"

/// The pages, and the parts of pages, that tell of node pools and their cost.
namespace koord::sim {

/// "138.70", for a cost that is given by the hour. Prices are in the user's own currency.
std::string monthly_text(double hourly);

/// The pools with their cost, and the pods that none of them helps.
void add_pools_sections(Page& page, const PoolsResult& pools);
/// " The pools get 3 new nodes." It is empty unless an autoscaler adds some.
std::string growth_sentence(const PoolsResult& pools);
/// The nodes that the autoscaler adds after each loss.
Section growth_after_losses_section(const Drill& drill);

Page new_nodes_page(const NewNodes& nodes, Layout layout);
Page shrink_page(const Shrink& shrink, Layout layout);

}  // namespace koord::sim
