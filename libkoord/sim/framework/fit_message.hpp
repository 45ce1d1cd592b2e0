#pragma once

#include "sim/framework/node_batch.hpp"

namespace koord::sim {

/// Builds kube-scheduler's "0/3 nodes are available: 1 this, 2 that."
class FitMessage {
 public:
  /// `reason` must outlive this object.
  void add(std::string_view reason, std::uint32_t nodes);
  void add(const Rejections& rejections);
  std::string text(std::uint32_t node_count) const;

  /// The form for one reason that holds for all nodes, which gets no count.
  static std::string of_all(std::uint32_t node_count, std::string_view reason);

 private:
  std::vector<std::pair<std::string_view, std::uint32_t>> counts_;
};

}  // namespace koord::sim
