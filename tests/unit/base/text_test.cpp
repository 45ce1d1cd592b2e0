#include "base/text.hpp"

#include <doctest/doctest.h>

#include "base/duration.hpp"
#include "base/timestamp.hpp"

using namespace koord;
using namespace std::chrono_literals;

TEST_CASE("a slip gets the closest word, and an unrelated word gets none") {
  const std::string_view known[] = {"nodeName", "nodeSelector", "affinity"};
  CHECK(closest_word("nodeSelecter", known) == "nodeSelector");
  CHECK(closest_word("nodename", known) == "nodeName");
  CHECK(!closest_word("volumes", known));
}

TEST_CASE("booleans read as Go's do") {
  for (const char* word : {"1", "t", "T", "true", "True", "TRUE"}) CHECK(parse_go_bool(word) == true);
  for (const char* word : {"0", "f", "F", "false", "False", "FALSE"}) CHECK(parse_go_bool(word) == false);
  for (const char* word : {"", "yes", "tRUE", " true"}) CHECK(!parse_go_bool(word).has_value());
}

TEST_CASE("control characters and broken UTF-8 are made printable") {
  CHECK(printable("a\x1b[31m\n\xff\xc3\xa9") == "a\\x1b[31m\\x0a\\xff\xc3\xa9");
}

TEST_CASE("durations read and print as Go's do") {
  CHECK(parse_duration("1h30m") == 90min);
  CHECK(parse_duration("1.5s") == 1500ms);
  CHECK(!parse_duration("10"));
  CHECK(duration_text(60s) == "1m0s");
  CHECK(duration_text(100ms) == "100ms");
}

TEST_CASE("timestamps honour their offset") {
  CHECK(parse_timestamp("2025-01-01T01:00:00+01:00") == 1735689600);
  CHECK(timestamp_text(1735689600) == "2025-01-01T00:00:00Z");
  CHECK(!parse_timestamp("2025-13-01T00:00:00Z"));
}
