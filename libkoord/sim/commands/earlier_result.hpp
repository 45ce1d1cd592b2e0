#pragma once

#include "doc/field.hpp"
#include "sim/cluster/catalog.hpp"

namespace koord::sim {

/// The file of --prefer: a result of `simulate -o json`.
class EarlierResult {
 public:
  /// Any other file is bad input.
  explicit EarlierResult(const std::string& file);

  /// The one that decided the order of its pods.
  std::uint64_t seed() const { return seed_; }
  /// The node of each pod, as TieBreak wants it. Pods and nodes that are gone are passed over.
  std::vector<NodeId> nodes_of_pods(const Catalog& catalog) const;

 private:
  doc::Document document_;
  std::uint64_t seed_ = 0;
};

}  // namespace koord::sim
