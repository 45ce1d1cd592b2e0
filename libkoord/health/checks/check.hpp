#pragma once

#include <memory>
#include <variant>

#include "health/checks/options.hpp"
#include "health/model/sample.hpp"
#include "health/sources/node_view.hpp"

namespace koord::health {

/// A check that judges the node as it is now. Its constructor takes its CheckOptions. It keeps nothing between runs
/// itself.
class Check {
 public:
  virtual ~Check() = default;

  /// Gives at least one reading. An Error that it throws makes the check `unknown`. It is called on another thread, and
  /// may block: the sweep then goes on without it.
  virtual Readings run(NodeView& node) const = 0;
};

/// A check that judges how the kernel's counters rose between two samples. The first may be that of an earlier sweep.
/// Errors and blocking are treated as in a Check.
class RateCheck {
 public:
  virtual ~RateCheck() = default;

  /// Reads the counters. If it gives none, the sweep does not wait for a second sample.
  virtual Counters sample(NodeView& node) const = 0;
  /// Gives at least one reading.
  virtual Readings judge(NodeView& node, const Change& change) const = 0;
};

/// A check that judges how often something has happened lately, and so keeps figures from sweep to sweep. Errors and
/// blocking are treated as in a Check.
class LookbackCheck {
 public:
  virtual ~LookbackCheck() = default;

  /// Gives at least one reading. `records` are as it left them in the last sweep, and empty in a first one.
  virtual Readings run(NodeView& node, Counters& records) const = 0;
};

using AnyCheck =
    std::variant<std::shared_ptr<const Check>, std::shared_ptr<const RateCheck>, std::shared_ptr<const LookbackCheck>>;

/// What a critical status means, unless the config's `closesNode` says otherwise.
enum class CheckRole {
  closes_node,
  /// A fault that keeps no pods away, as it may strike every node at once, or the scheduler already heeds it.
  only_alerts,
  /// No fault at all: one busy hour would close every node. In a headline it comes after the faults.
  measures_load,
};

/// What is known of a check before it is set up. Each is defined by its file in this folder, and listed in
/// built_in.cpp.
struct CheckKind {
  std::string_view name;
  std::string_view summary;
  CheckRole role = CheckRole::closes_node;
  Unit unit = Unit::percent;
  Thresholds default_thresholds;
  /// See Result.
  bool reports_events = false;
  /// It waits for an answer, so it gets a thread of its own.
  bool sleeps = false;
  /// Throws a bad-input Error for a bad option.
  AnyCheck (*make)(CheckOptions&) = nullptr;
};

template <typename T>
AnyCheck make_check(CheckOptions& options) {
  return std::make_shared<const T>(options);
}

/// The check does not apply to this node.
inline Readings skipped(std::string reason) { return {{.status = Status::skipped, .text = std::move(reason)}}; }
inline Readings unknown(std::string reason) { return {{.status = Status::unknown, .text = std::move(reason)}}; }

/// The check has nothing to judge. That is a failure if the user asked for what it lacks.
inline Readings nothing_to_judge(bool was_asked_for, std::string reason) {
  return was_asked_for ? unknown(std::move(reason)) : skipped(std::move(reason));
}

/// The check lacks a privilege or a namespace. On a Kubernetes node, that must not pass for health.
inline Readings could_not_look(const NodeView& node, bool was_asked_for, std::string reason) {
  return nothing_to_judge(was_asked_for || node.has_kubelet(), std::move(reason));
}

inline double percent(double part, double whole) { return 100 * part / whole; }

}  // namespace koord::health
