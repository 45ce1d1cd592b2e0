#include "base/error.hpp"
#include "cel/selector.hpp"
#include "target.hpp"

namespace koord::fuzz {
namespace {

cel::Device fuzzed_device() {
  const std::string domain = "gpu.example.com";
  return {.driver = domain,
          .attributes = {{domain, "model", std::string(" Größe-x ")},
                         {domain, "numa", std::int64_t{1}},
                         {domain, "mig", true},
                         {domain, "version", *cel::Version::parse("550.54.15-rc.1+b7")}},
          .capacity = {{domain, "memory", *Quantity::parse("40Gi")}}};
}

/// Nothing for a run-time error.
std::optional<bool> verdict_of(const std::string& selector) {
  static const cel::Device device = fuzzed_device();
  const auto answer = cel::Selector::compile(selector, /*shares_devices=*/true).matches(device);
  require(answer || !answer.error().empty(), "a run-time error has a text");
  return answer ? std::optional(*answer) : std::nullopt;
}

}  // namespace

/// CEL's logic must hold around any selector that is accepted.
void cel(std::string_view bytes) {
  std::optional<bool> verdict;
  try {
    verdict = verdict_of(std::string(bytes));
  } catch (const Error& error) {
    require(!error.message().empty(), "a refusal has a reason");
    return;
  }
  // Inside a larger expression, a long selector could pass the limit on nesting.
  if (bytes.size() > 200) return;
  // The line break ends a comment.
  const std::string whole = "(" + std::string(bytes) + "\n)";
  const std::optional<bool> opposite = verdict ? std::optional(!*verdict) : std::nullopt;
  require(verdict_of(whole) == verdict, "parentheses change nothing");
  require(verdict_of("!" + whole) == opposite, "negation turns a verdict, and keeps an error");
  require(verdict_of(whole + " || true") == true, "true decides an or, even after an error");
  require(verdict_of(whole + " && false") == false, "false decides an and, even after an error");
  require(verdict_of("true && " + whole) == verdict, "true leaves an and to its other term");
  require(verdict_of(whole + " ? false : true") == opposite, "a condition picks its branch, or keeps its error");
  require(verdict_of("cel.bind(v, " + whole + ", !v)") == opposite, "a variable stands for its value");
}

}  // namespace koord::fuzz
