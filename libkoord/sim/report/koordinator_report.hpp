#pragma once

#include "doc/writer.hpp"
#include "sim/report/page.hpp"
#include "sim/result/koordinator_result.hpp"

/// ElasticQuotas and Reservations in a report. A run that has none adds nothing.
namespace koord::sim {

/// The members `elasticQuotas` and `reservations`.
void write_koordinator_result(doc::Writer& out, const KoordinatorResult& result);
void add_koordinator_sections(Page& page, const KoordinatorResult& result);

}  // namespace koord::sim
