#pragma once

#include <memory>
#include <span>

#include "sim/framework/record_store.hpp"

namespace koord::sim {

/// A node that nearly takes a pod, and all that stands in the way.
struct Remedy {
  struct Need {
    std::string_view plugin;
    std::string text;  // "needs 300m more cpu"
  };

  NodeId node;
  std::vector<Need> needs;

  std::string text() const;
};

/// The recorded attempts of one pod, oldest first.
using AttemptRecords = std::span<const std::unique_ptr<AttemptRecord>>;

/// Why a pod went where it went, or nowhere.
struct Explanation {
  /// Where its attempts are, oldest first.
  const RecordStore* store = nullptr;
  std::span<const RecordStore::Key> keys;
  /// For a pod without a node, the nearest first.
  std::vector<Remedy> nearest;

  /// They are large, so a report holds those of one pod at a time.
  std::vector<std::unique_ptr<AttemptRecord>> read_attempts() const;
};

/// The attempt that says most about a pod: the last, or if that only took the node that preemption had cleared, the one
/// before it. Null if the pod was never tried.
const AttemptRecord* deciding_attempt(AttemptRecords attempts);

/// What the filters said of one node.
struct FilterVerdict {
  NodeId node;
  std::string_view plugin;  // empty if it passed
  Status status;
};
/// For each of `nodes` that was scanned or refused, in that order.
std::vector<FilterVerdict> filter_verdicts(const AttemptRecord& record, std::span<const NodeId> nodes);

}  // namespace koord::sim
