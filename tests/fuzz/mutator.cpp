// Most changes to single bytes only break the syntax of YAML or JSON, and so never reach what decodes it. Half of the
// mutations therefore change a whole value or a whole line.
#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t most);

namespace {

// clang-format off
constexpr std::string_view odd_values[] = {
    "0", "1", "2", "-1", "99", "2147483647", "-2147483648", "4294967296", "9223372036854775807", "-9223372036854775808",
    "18446744073709551615", "0.5", "1e308", "1e-9", ".nan", "8Ei", "-8Ei", "1m", "0%", "100%", "2147483647%", "1ns",
    "2562047h", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "0-65535", "true", "false", "null", "[]", "{}", "[null]",
    "[{}]", "\"\"", "", "*", "a/b/c", "\u00e9", "\u0085", "\u2028"};
// clang-format on

struct Range {
  std::size_t start, length;
};

/// The word after the next colon, equals sign or blank from `at` on. Its quotes are no part of it.
Range value_after(std::string_view text, std::size_t at) {
  std::size_t sign = text.find_first_of(":=", at);
  if (sign == std::string_view::npos) sign = text.find(' ', at);
  const std::size_t start = std::min(text.size(), text.find_first_not_of(":= \"'\\[", sign));
  const std::size_t end = std::min(text.size(), text.find_first_of(" \n,\"'\\]}", start));
  return {start, end - start};
}

Range line_around(std::string_view text, std::size_t at) {
  const std::size_t start = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
  return {start, std::min(text.size() - 1, text.find('\n', at)) + 1 - start};
}

void change_value_or_line(std::string& text, std::minstd_rand& random) {
  const auto text_of = [&](Range range) { return text.substr(range.start, range.length); };
  const std::size_t here = random() % text.size(), there = random() % text.size();
  const Range value = value_after(text, here), line = line_around(text, here);
  switch (random() % 8) {
    case 0: text.erase(line.start, line.length); break;
    case 1: text.insert(line.start, text_of(line_around(text, there))); break;
    case 2:
    case 3: text.replace(value.start, value.length, text_of(value_after(text, there))); break;
    default: text.replace(value.start, value.length, odd_values[random() % std::size(odd_values)]);
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || random() % 2 == 0) return LLVMFuzzerMutate(bytes, size, most);
  std::string text(bytes, bytes + size);
  change_value_or_line(text, random);
  return text.copy(reinterpret_cast<char*>(bytes), most);
}
