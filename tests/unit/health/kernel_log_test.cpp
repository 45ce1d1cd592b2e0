#include "host/kernel_log.hpp"

#include <doctest/doctest.h>

using namespace koord::host;
using namespace std::chrono_literals;

TEST_CASE("a syslog line has a time, a facility and a text") {
  for (const char* line : {"<3>[   12.000345] a [b] c", "<3>[   12.000345][  T123] a [b] c"}) {
    const auto record = parse_syslog_line(line);
    REQUIRE(record);
    CHECK(record->since_boot == 12000345us);
    CHECK(record->from_kernel);
    CHECK(record->text == "a [b] c");
  }
  CHECK(!parse_syslog_line("<14>[1.0] from a program").value().from_kernel);
  for (const char* line : {"", "<3>no time", "<3>[drm] no time", "<]>[", "<3>[1e99] x"})
    CHECK(!parse_syslog_line(line));
}
