#include "health/model/report.hpp"

#include <doctest/doctest.h>

#include "health/model/plugin_protocol.hpp"
#include "health/model/sample.hpp"
#include "health/reports/exit_codes.hpp"

namespace koord::health {

TEST_CASE("readings are sorted by status, then by nearness to their thresholds") {
  const Thresholds low{.warning = 10, .low_is_bad = true};
  Readings readings = {{.subject = "no value"},
                       judged(low, "far", 90, ""),
                       judged(low, "near", 20, ""),
                       judged(low, "past", 5, ""),
                       {.subject = "blind", .status = Status::unknown}};
  sort_worst_first(readings);
  std::string order;
  for (const Reading& reading : readings) order += reading.subject + ",";
  CHECK(order == "blind,past,near,far,no value,");
}

TEST_CASE("an unknown subject does not hide another's warning from --fail-on") {
  const Report report{.results = {{.readings = {{.status = Status::unknown}, {.status = Status::warning}}}}};
  CHECK(exit_code_for(report, Status::warning) == ExitCode::bad_verdict);
  CHECK(exit_code_for(report, Status::critical) == ExitCode::could_not_run);
}

TEST_CASE("a plugin's first figure is read whole, or not at all") {
  const Reading reading = parse_plugin_output("\nOK: fast | 'round trip'=0.001234s;1;2 loss=0%\nsecond line");
  CHECK(reading.text == "OK: fast");
  CHECK(reading.value == 0.001234);
  CHECK(reading.command_unit == "s");
  CHECK(parse_plugin_output("|a=-1.5e-3s").value == -0.0015);
  CHECK(parse_plugin_output("|a=7 b=8").value == 7);
  for (const char* output : {"a=1", "|a=U", "|a=0,5s", "|a=", "text\n|a=1"}) CHECK(!parse_plugin_output(output).value);
}

TEST_CASE("a counter that fell, or that one sample lacks, has not risen") {
  const Change change{.before = {{"a", {5, 9}}}, .after = {{"a", {8, 2}}, {"new", {1}}}};
  CHECK(change.rise("a") == std::vector<double>{3, 0});
  CHECK(change.rise("new").empty());
}

TEST_CASE("text is shortened between characters") {
  CHECK(shortened("abcdef", 6) == "abcdef");
  CHECK(shortened("ab\u20acdefg", 7) == "ab...");
}

}  // namespace koord::health
