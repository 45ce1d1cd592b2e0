#include <doctest/doctest.h>

#include "doc/read.hpp"
#include "health/checks/options.hpp"

namespace koord::health {
namespace {

Thresholds thresholds_from(std::string_view entry, Thresholds defaults) {
  const doc::Document document = doc::parse(entry, "config");
  return CheckOptions(document.root(), true, Unit::percent, defaults).take_thresholds();
}

}  // namespace

TEST_CASE("a value must pass a threshold, not just reach it") {
  const Thresholds high{.warning = 80, .critical = 90};
  CHECK(high.status_of(80) == Status::ok);
  CHECK(high.status_of(80.01) == Status::warning);
  CHECK(high.status_of(90) == Status::warning);
  CHECK(high.status_of(90.01) == Status::critical);
  const Thresholds low{.warning = 10, .critical = 5, .low_is_bad = true};
  CHECK(low.status_of(10) == Status::ok);
  CHECK(low.status_of(5) == Status::warning);
  CHECK(low.status_of(4.99) == Status::critical);
  CHECK(Thresholds{}.status_of(1e300) == Status::ok);
}

TEST_CASE("a critical threshold short of the default warning moves that too") {
  CHECK(thresholds_from("critical: 70%", {80, 90}).warning == 70);
  CHECK(thresholds_from("critical: 85", {80, 90}).warning == 80);
  CHECK(thresholds_from("critical: 20", {10, 5, true}).warning == 20);
  CHECK(!thresholds_from("warning: none", {80, 90}).warning);
  CHECK_THROWS_AS(thresholds_from("warning: 95", {80, 90}), Error);
  CHECK_THROWS_AS(thresholds_from("warning: 4", {10, 5, true}), Error);
}

TEST_CASE("an override starts from the check's thresholds, and the first that matches wins") {
  const doc::Document document =
      doc::parse("{warning: 50, overrides: [{match: /a*, critical: 60}, {match: /ab, critical: 70}]}", "config");
  CheckOptions options(document.root(), true, Unit::percent, {80, 90});
  const Thresholds thresholds = options.take_thresholds();
  const Overrides overrides = options.take_overrides();
  CHECK(overrides.of("/ab", thresholds).warning == 50);
  CHECK(overrides.of("/ab", thresholds).critical == 60);
  CHECK(overrides.of("/b", thresholds).critical == 90);
}

TEST_CASE("exclude wins over include, which replaces the check's own choice") {
  const Filter filter{.include = {"/mnt/*", "/odd[name"}, .exclude = {"*/scratch"}};
  CHECK(filter.selects("/mnt/a/b", false));
  CHECK(filter.selects("/odd[name", false));
  CHECK(!filter.selects("/mnt/scratch", true));
  CHECK(!filter.selects("/", true));
  CHECK(!Filter{}.selects("/", false));
}

}  // namespace koord::health
