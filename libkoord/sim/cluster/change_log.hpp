#pragma once

#include <vector>

#include "sim/cluster/ids.hpp"

namespace koord::sim {

/// The nodes on which something has changed lately, for those who keep what they have worked out about each node.
class ChangeLog {
 public:
  /// How far a reader has come.
  using Position = std::uint64_t;

  void add(NodeId node) {
    // To catch up with more takes as long as to start afresh.
    constexpr std::size_t most_entries = 8192;
    if (nodes_.size() == most_entries) add_all();
    nodes_.push_back(node);
  }
  void add_all() {
    first_ += nodes_.size() + 1;
    nodes_.clear();
  }

  /// Takes the nodes that have changed since `position` out of `known`, and moves `position` to the present.
  void catch_up(NodeSet& known, Position& position) const {
    if (position < first_) {
      known.clear();
    } else {
      for (std::size_t at = position - first_; at < nodes_.size(); ++at) known.reset(nodes_[at]);
    }
    position = first_ + nodes_.size();
  }

 private:
  /// The position of the first of `nodes_`. A new reader, at 0, is behind it.
  Position first_ = 1;
  std::vector<NodeId> nodes_;
};

}  // namespace koord::sim
