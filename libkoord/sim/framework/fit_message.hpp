#pragma once

#include <optional>

#include "sim/framework/node_batch.hpp"

namespace koord::sim {

/// What the message of a pod that fits no node is made of, so that nobody has to search its text. For any other failure
/// it is empty.
struct MessageParts {
  /// The filters' distinct reasons, sorted, and then what PostFilter said: all without counts of nodes. Pods with equal
  /// lists failed in the same way. They live as long as the Scheduler.
  std::vector<std::string_view> reasons;
  /// Where in the message DefaultPreemption's part begins.
  std::optional<std::size_t> preemption_at;
  /// Where DynamicResources' PostFilter only says that it had nothing to do.
  TextSpan idle_text;
};

/// Builds kube-scheduler's "0/3 nodes are available: 1 this, 2 that." Follows FitError in
/// pkg/scheduler/framework/types.go.
class FitMessage {
 public:
  /// `reason` must outlive this object.
  void add(std::string_view reason, std::uint32_t nodes);
  void add(const Rejections& rejections);
  void remove(std::string_view reason);
  std::string text(std::uint32_t node_count) const;
  /// Each once, sorted.
  std::vector<std::string_view> reasons() const;

  /// The form for one reason that holds for all nodes, which gets no count.
  static std::string of_all(std::uint32_t node_count, std::string_view reason);

 private:
  std::vector<std::pair<std::string_view, std::uint32_t>> counts_;
};

}  // namespace koord::sim
