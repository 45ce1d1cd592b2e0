#include "base/cpu_set.hpp"

#include <doctest/doctest.h>

using koord::CpuSet;

static CpuSet cpus(std::string_view list) { return CpuSet::parse(list).value(); }

TEST_CASE("a CPU list comes back in the kernel's form") {
  CHECK(cpus(" 8,3, 0-2,63-64,2\n").text() == "0-3,8,63-64");
  CHECK(cpus("4,5").text() == "4-5");
  CHECK(cpus("\n").empty());
  CHECK(cpus("0-65535").size() == CpuSet::limit);
}

TEST_CASE("a malformed CPU list is refused") {
  for (const char* list : {"a", "1,", ",1", "3-1", "-1", "1-", "1-2-3", "+1", "1 2", "65536", "0-99999999999"}) {
    CAPTURE(list);
    CHECK(!CpuSet::parse(list));
  }
}

TEST_CASE("CPU sets that hold the same CPUs are equal, however they were made") {
  CHECK((cpus("0-200") - cpus("2-300")) == cpus("0-1"));
  CHECK((cpus("0-3,100") & cpus("3,101")) == cpus("3"));
  CHECK((cpus("1") | cpus("130")).members() == std::vector<int>{1, 130});
  CHECK(cpus("0-7").contains(cpus("2-3")));
  CHECK(!cpus("0-7").contains(cpus("7-8")));
  CHECK(!cpus("0-7").contains(-1));
}
