#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace koord::sim {

/// The codes of k8s.io/kube-scheduler/framework/interface.go. `unschedulable` is what preemption may cure, and
/// `unresolvable` what it cannot.
enum class Code : std::uint8_t { success, error, unschedulable, unresolvable, wait, skip };

constexpr Code all_codes[] = {Code::success,      Code::error, Code::unschedulable,
                              Code::unresolvable, Code::wait,  Code::skip};

/// Upstream's name.
constexpr std::string_view name_of(Code code) {
  switch (code) {
    case Code::success: return "Success";
    case Code::error: return "Error";
    case Code::unschedulable: return "Unschedulable";
    case Code::unresolvable: return "UnschedulableAndUnresolvable";
    case Code::wait: return "Wait";
    case Code::skip: break;
  }
  return "Skip";
}

/// A part of a message. It may be empty.
struct TextSpan {
  std::size_t begins_at = 0, length = 0;
};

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
