#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace koord::sim {

/// `unschedulable` is what preemption may cure, and `unresolvable` what it cannot.
enum class Code : std::uint8_t { success, error, unschedulable, unresolvable, wait, skip };

/// Upstream's names, in the order of Code.
constexpr std::string_view code_names[] = {"Success", "Error", "Unschedulable", "UnschedulableAndUnresolvable",
                                           "Wait",    "Skip"};

struct Status {
  Code code = Code::success;
  std::string message;

  static Status error(std::string message) { return {Code::error, std::move(message)}; }
  static Status unschedulable(std::string message) { return {Code::unschedulable, std::move(message)}; }
  static Status unresolvable(std::string message) { return {Code::unresolvable, std::move(message)}; }
  static Status skip() { return {Code::skip}; }

  bool ok() const { return code == Code::success; }
  bool is_rejection() const { return code == Code::unschedulable || code == Code::unresolvable; }
  bool operator==(const Status&) const = default;
};

}  // namespace koord::sim
