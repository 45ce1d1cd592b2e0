#include "health/model/trend.hpp"

#include <doctest/doctest.h>

#include <algorithm>

namespace koord::health {
namespace {

Report report_of_one_check(Readings readings, bool closes_node = true) {
  return {.results = {{.name = "disk", .closes_node = closes_node, .readings = std::move(readings)}}};
}

/// Statuses go by their first letters. The result has the settled one after each sweep, or "-" while there is none.
std::string settled_after_each(std::string_view sweeps, SweepsInARow needed = {}) {
  Trends trends;
  std::string settled;
  for (const char letter : sweeps) {
    const Status status = *std::ranges::find(all_statuses, letter, [](Status it) { return status_name(it)[0]; });
    const SettledVerdict verdict = settle(trends, report_of_one_check({{.status = status}}), needed);
    settled += verdict.decided ? status_name(verdict.status())[0] : '-';
  }
  return settled;
}

}  // namespace

TEST_CASE("a status settles after three worse sweeps in a row, or two better ones") {
  CHECK(settled_after_each("occocccoco") == "oooooocccc");
  CHECK(settled_after_each("occcoo") == "ooocco");
  CHECK(settled_after_each("occco", {.to_worsen = 1, .to_recover = 1}) == "occco");
}

TEST_CASE("mixed sweeps settle on what they all reached") {
  CHECK(settled_after_each("ocwc") == "ooow");
  CHECK(settled_after_each("occcwo") == "oooccw");
}

TEST_CASE("at the start only a critical status must be confirmed") {
  CHECK(settled_after_each("ccc") == "--c");
  CHECK(settled_after_each("cw") == "-w");
  CHECK(settled_after_each("s") == "o");
}

TEST_CASE("losing sight of a fault is no recovery") { CHECK(settled_after_each("cccuuuuoo") == "--cccccco"); }

TEST_CASE("a hung mount does not keep another disk's fault alive") {
  Trends trends;
  const Reading hung{.subject = "/nfs", .status = Status::unknown};
  const auto sweep = [&](Reading data) {
    Readings readings = {data, hung};
    sort_worst_first(readings);
    return settle(trends, report_of_one_check(readings), {1, 1});
  };
  CHECK(sweep({.subject = "/data", .status = Status::critical}).closes_node());
  CHECK(sweep({.subject = "/data", .status = Status::unknown}).closes_node());
  CHECK(!sweep({.subject = "/data", .status = Status::ok}).closes_node());
}

TEST_CASE("a check of load keeps no pods away, and a check that is gone is forgotten") {
  Trends trends = {{"gone", {.settled = Status::critical}}};
  const SettledVerdict verdict = settle(trends, report_of_one_check({{.status = Status::critical}}, false), {1, 1});
  CHECK(verdict.status() == Status::critical);
  CHECK(!verdict.closes_node());
  CHECK(!trends.contains("gone"));
}

}  // namespace koord::health
