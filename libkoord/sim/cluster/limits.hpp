#pragma once

#include <fmt/core.h>

#include "base/error.hpp"

/// Bounds on the tables whose size is a product of two parts of the input. docs/limits.md lists them.
namespace koord::sim {

struct TableLimit {
  std::size_t most;
  /// What is counted, in the plural.
  std::string_view counted;

  /// Throws a bad-input Error if `count` is too large.
  void enforce(std::size_t count) const {
    if (count > most) throw Error::bad_input(fmt::format("the input passes the limit of {} {}", most, counted));
  }
};

/// The most distinct resource names that the pods of one input may request.
constexpr std::size_t most_resources = 1000;

constexpr TableLimit label_key_limit{100'000'000, "pairs of a node and a label key that some selector names"};
constexpr TableLimit selector_match_limit{50'000'000, "pairs of a selector and a kind of pod that it matches"};
constexpr TableLimit storage_reach_limit{50'000'000, "pairs of a node and some free storage that it can use"};
constexpr TableLimit device_reach_limit{50'000'000, "pairs of a node and a device that it can use"};

}  // namespace koord::sim
