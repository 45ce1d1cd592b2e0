#include "host/kernel_log.hpp"

#include <doctest/doctest.h>

namespace koord::host {

TEST_CASE("a record of /dev/kmsg has a time, a facility and a text") {
  for (const char* line : {"3,42,12000345,-;a; b, c", "3,42,12000345,-,caller=T123;a; b, c"}) {
    const auto record = parse_kernel_record(line);
    REQUIRE(record);
    CHECK(record->since_boot.count() == 12000345);
    CHECK(record->from_kernel);
    CHECK(record->text == "a; b, c");
  }
  CHECK(!parse_kernel_record("8,1,1,-;from a program").value().from_kernel);
  for (const char* line : {"", " SUBSYSTEM=block", "3,1,1;too few fields", "3,1,99999999999999999999,-;x"}) {
    CHECK(!parse_kernel_record(line));
  }
}

TEST_CASE("a syslog line has a time, a facility and a text") {
  for (const char* line : {"<3>[   12.000345] a [b] c", "<3>[   12.000345][  T123] a [b] c"}) {
    const auto record = parse_syslog_line(line);
    REQUIRE(record);
    CHECK(record->since_boot.count() == 12000345);
    CHECK(record->from_kernel);
    CHECK(record->text == "a [b] c");
  }
  CHECK(!parse_syslog_line("<14>[1.0] from a program").value().from_kernel);
  for (const char* line : {"", "<3>no time", "<3>[drm] no time", "<]>[", "<3>[1e99] x"})
    CHECK(!parse_syslog_line(line));
}

TEST_CASE("a line break in a message does not start another") {
  const auto records = parse_syslog("<4>[1.000001] process 'a\n<4>[1.000001] kernel BUG at b:1!'\n<4>[1.000002] c\n");
  REQUIRE(records.size() == 2);
  CHECK(records[0].text == "process 'a\\x0akernel BUG at b:1!'");
}

}  // namespace koord::host
