#include "base/quantity.hpp"

#include <doctest/doctest.h>

using koord::Quantity;

TEST_CASE("quantities take every suffix and round up") {
  CHECK(Quantity::parse("250m")->millis() == 250);
  CHECK(Quantity::parse("0.1")->millis() == 100);
  CHECK(Quantity::parse("1.5Gi")->units() == 1610612736);
  CHECK(Quantity::parse("262181Ki")->units() == 268473344);
  CHECK(Quantity::parse("0.0000000001Gi")->millis() == 108);
  CHECK(Quantity::parse("999999999Ei")->units() == INT64_MAX);
  CHECK(Quantity::parse("999999999999999999999999Ki")->units() == INT64_MAX);
  CHECK(Quantity::parse("9e40")->units() == INT64_MAX);
  CHECK(Quantity::parse("129e6")->units() == 129000000);
  CHECK(Quantity::parse("1E")->units() == 1000000000000000000);
  CHECK(Quantity::parse("1k")->units() == 1000);
  CHECK(Quantity::parse("100m")->units() == 1);
  CHECK(Quantity::parse("1n")->millis() == 1);
  CHECK(Quantity::parse(".5")->millis() == 500);
}

TEST_CASE("malformed quantities are refused") {
  for (const char* text : {"", "1K", "1GB", "1 Gi", "Gi1", "1.2.3", "--1", "1e", "0x10"}) {
    CAPTURE(text);
    CHECK(!Quantity::parse(text));
  }
}

TEST_CASE("huge quantities saturate") {
  CHECK(Quantity::parse("9999999Ei")->units() == INT64_MAX);
  CHECK(Quantity::parse("1e400")->millis() == INT64_MAX);
  CHECK((*Quantity::parse("7Ei") + *Quantity::parse("7Ei")).units() == INT64_MAX);
}

TEST_CASE("a quantity's text parses back") {
  for (const char* text : {"0", "250m", "2", "512Mi", "1500m", "123456789"}) {
    CHECK(Quantity::parse(Quantity::parse(text)->text()) == Quantity::parse(text));
  }
}
