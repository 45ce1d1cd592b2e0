#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// How figures and names are put into messages.
namespace koord::health {

enum class Unit { count, percent, milliseconds, number };

/// "%", "ms" or nothing.
std::string_view unit_symbol(Unit unit);
/// At most two decimals, and no exponent.
std::string number_text(double value);
std::string value_text(double value, Unit unit);

/// How many names a message lists before it says how many more there are.
constexpr std::size_t most_named = 3;

/// "30 of a, 2 of b, 1 of c and 2 others": the names with the highest counts.
std::string name_the_most(std::vector<std::pair<std::string, std::uint64_t>> counts);

/// `text`, cut between characters to at most `bytes`, with "..." if it was cut.
std::string shortened(std::string text, std::size_t bytes);

}  // namespace koord::health
