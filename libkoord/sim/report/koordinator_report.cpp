#include "sim/report/koordinator_report.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/result/run_result.hpp"

namespace koord::sim {
namespace {

void write_text_or_null(doc::Writer& out, std::string_view key, std::string_view text) {
  if (text.empty()) {
    out.key(key).null();
  } else {
    out.member(key, text);
  }
}

void write_elastic_quota(doc::Writer& out, const QuotaResult& quota) {
  out.begin_object().member("name", quota.name);
  write_text_or_null(out, "parent", quota.parent);
  out.key("resources").begin_array();
  for (const QuotaResult::Figures& figures : quota.resources) {
    out.begin_object(true).member("name", figures.resource).member("min", figures.min).member("max", figures.max);
    out.member("request", figures.request).member("runtime", figures.runtime).member("used", figures.used);
    out.member("borrowed", figures.borrowed()).array_member("lenders", figures.lenders).end();
  }
  out.end().end();
}

void write_reservation(doc::Writer& out, const ReservationResult& reservation) {
  out.begin_object().member("name", reservation.meta->name).member("phase", koordinator::name_of(reservation.phase));
  write_text_or_null(out, "node", reservation.node);
  if (!reservation.message.empty()) out.member("message", reservation.message);
  out.key("resources").begin_array();
  for (const auto& [resource, reserved, allocated] : reservation.resources)
    out.begin_object(true).member("name", resource).member("reserved", reserved).member("allocated", allocated).end();
  out.end().key("pods").begin_array(true);
  for (const kube::Pod* pod : reservation.pods) out.value(pod->meta.key());
  out.end().end();
}

Grid elastic_quota_grid(const std::vector<QuotaResult>& quotas) {
  Grid grid{{"Quota", "Resource", "Min", "Max", "Request", "Runtime", "Used", "Borrows"}};
  for (const QuotaResult& quota : quotas) {
    const std::string name =
        quota.parent.empty() ? std::string(quota.name) : fmt::format("{}/{}", quota.parent, quota.name);
    for (const QuotaResult::Figures& figures : quota.resources) {
      const auto text = [&](std::int64_t amount) { return kube::amount_text(figures.resource, amount); };
      const std::string lenders = figures.lenders.empty() ? "room in nobody's min" : some_of(figures.lenders);
      grid.rows.push_back(
          {name, std::string(figures.resource), text(figures.min), text(figures.max), text(figures.request),
           Table::Cell(text(figures.runtime), figures.runtime < figures.request ? Colour::yellow : Colour::none),
           text(figures.used),
           figures.borrowed() > 0 ? fmt::format("{} from {}", text(figures.borrowed()), lenders) : "-"});
    }
  }
  grid.legend = "A request counts pending pods too. The runtime is what the quota may use now.";
  return grid;
}

Grid reservation_grid(const std::vector<ReservationResult>& reservations) {
  Grid grid{{"Reservation", "Phase", "Node", "Allocated", "To"}};
  for (const ReservationResult& reservation : reservations) {
    // One that had ended before the run has no figures.
    if (reservation.is_unplaced() || (reservation.resources.empty() && has_ended(reservation.phase))) continue;
    std::vector<std::string> amounts;
    for (const auto& [resource, reserved, allocated] : reservation.resources) {
      amounts.push_back(fmt::format("{} of {} {}", kube::amount_text(resource, allocated),
                                    kube::amount_text(resource, reserved), resource));
    }
    std::string phase(koordinator::name_of(reservation.phase));
    if (!reservation.message.empty()) phase += ": " + reservation.message;
    grid.rows.push_back({reservation.meta->name, phase, std::string(reservation.node), join(amounts, ", "),
                         reservation.pods.empty() ? "-" : some_pods(reservation.pods)});
  }
  return grid;
}

}  // namespace

void write_koordinator_result(doc::Writer& out, const KoordinatorResult& result) {
  if (!result.quotas.empty()) {
    out.key("elasticQuotas").begin_array();
    for (const QuotaResult& quota : result.quotas) write_elastic_quota(out, quota);
    out.end();
  }
  if (!result.reservations.empty()) {
    out.key("reservations").begin_array();
    for (const ReservationResult& reservation : result.reservations) write_reservation(out, reservation);
    out.end();
  }
}

void add_koordinator_sections(Page& page, const KoordinatorResult& result) {
  Grid unplaced{{"Reservation", "Why"}};
  for (const ReservationResult& reservation : result.reservations) {
    if (reservation.is_unplaced()) unplaced.rows.push_back({reservation.meta->name, reservation.message});
  }
  page.add(as_failure(grid_section("Reservations without a node", std::move(unplaced))));
  page.add(grid_section("Elastic quotas", elastic_quota_grid(result.quotas)));
  page.add(grid_section("Reservations", reservation_grid(result.reservations)));
}

}  // namespace koord::sim
