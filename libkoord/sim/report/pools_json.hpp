#pragma once

#include "doc/writer.hpp"
#include "sim/result/new_nodes.hpp"
#include "sim/result/shrink.hpp"

/// The members that tell of node pools, in JSON or YAML. Each function adds to an object that is open.
namespace koord::sim {

/// pools and cost; and with an autoscaler, autoscaler and notHelped.
void write_pools_result(doc::Writer& out, const PoolsResult& pools);
/// What a search for new nodes has beside its run.
void write_new_nodes(doc::Writer& out, const NewNodes& nodes);
/// The same for `shrink`.
void write_shrink(doc::Writer& out, const Shrink& shrink);

}  // namespace koord::sim
