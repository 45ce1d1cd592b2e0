#include "cel/selector.hpp"

#include <doctest/doctest.h>

#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"

using namespace koord;

namespace {

/// The one in scripts/oracle/record_cel.py.
cel::Device recorded_device() {
  const std::string gpu = "gpu.example.com";
  return {.driver = gpu,
          .attributes = {{gpu, "model", std::string("A100")},
                         {gpu, "name", std::string(" Größe-x ")},
                         {gpu, "numa", std::int64_t{1}},
                         {gpu, "mig", true},
                         {gpu, "version", *cel::Version::parse("550.54.15-rc.1+b7")},
                         {"resource.kubernetes.io", "pcieRoot", std::string("pci0000:00")}},
          .capacity = {{gpu, "memory", *Quantity::parse("40Gi")},
                       {"other.example.com", "share", *Quantity::parse("1500m")}}};
}

std::string outcome(const std::string& text) {
  try {
    const auto result = cel::Selector::compile(text, /*shares_devices=*/false).matches(recorded_device());
    return !result ? "error: " + result.error() : *result ? "true" : "false";
  } catch (const Error& error) {
    return error.kind() == Error::Kind::not_modelled ? "not modelled" : "refused";
  }
}

std::string complaint(const std::string& text) {
  try {
    (void)cel::Selector::compile(text, /*shares_devices=*/false).matches(recorded_device());
  } catch (const Error& error) {
    return error.what();
  }
  return "none";
}

bool mentions(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

std::string repeated(const std::string& part, int count) { return join(std::vector(count, part), ""); }

}  // namespace

TEST_CASE("selectors give what Kubernetes gave, or say that they are not modelled") {
  std::ifstream table(KOORD_TESTS_DIR "/unit/cel/recorded.tsv");
  bool modelled = true;
  int rows = 0;
  for (std::string line; std::getline(table, line);) {
    if (line.starts_with("# Not modelled")) modelled = false;
    if (line.empty() || line.starts_with('#')) continue;
    const auto columns = split(line, "\t");
    const std::string text = join(split(columns[1], "@"), "device.attributes[\"gpu.example.com\"]");
    CHECK_MESSAGE(outcome(text) == (modelled ? std::string(columns[0]) : "not modelled"), line);
    ++rows;
  }
  CHECK(rows > 250);
}

TEST_CASE("a refused selector's message names the place and the cause") {
  CHECK(mentions(complaint("true && url('a') == url('b')"), "character 9: the function url() is not modelled"));
  CHECK(mentions(complaint("device.driver.startswith('a')"), "did you mean \"startsWith\"?"));
  CHECK(mentions(complaint("device.atributes['a'].b"), "did you mean \"attributes\"?"));
  CHECK(mentions(complaint("device.capacity['a'].b > quantity('1')"), "isGreaterThan()"));
  CHECK(mentions(complaint("device.capacity['a'].b == 40Gi"), "quantity(\"40Gi\")"));
}

TEST_CASE("selectors are limited in length, nesting and cost") {
  CHECK(mentions(complaint("true" + repeated(" ", 10240)), "longer than"));
  CHECK(mentions(complaint(repeated("(", 5000)), "nested"));
  CHECK(mentions(complaint("0 == 1" + repeated("+1", 5000)), "nested"));
  CHECK(outcome("true" + repeated("&&true", 1700)) == "true");
  CHECK(mentions(complaint(repeated("[0,1,2,3].all(x,", 30) + "true" + repeated(")", 30)), "costs more"));
  const auto doubled = [](const std::string& seed, const std::string& step) {
    return "cel.bind(x," + seed + "," + repeated("cel.bind(x," + step + ",", 80) + "x == x" + repeated(")", 81);
  };
  CHECK(mentions(complaint(doubled("'ab'", "x+x")), "costs more"));
  CHECK(mentions(complaint(doubled("'ab'", "x.replace('',x)")), "costs more"));
  CHECK(mentions(complaint(doubled("[1]", "x+x")), "costs more"));
  CHECK(mentions(complaint(doubled("[1]", "[x,x]")), "costs more"));
}
