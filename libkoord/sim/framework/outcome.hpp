#pragma once

#include <memory>

#include "sim/framework/fit_message.hpp"
#include "sim/framework/record_store.hpp"

namespace koord::sim {

/// What became of a pod that the scheduler was given.
struct Outcome {
  enum class Fate {
    placed,
    unschedulable,
    error,         // a plugin or an extender failed
    not_enqueued,  // held back at PreEnqueue, as by a scheduling gate

    ignored,  // no profile has its schedulerName
  };

  PodId pod = no_pod;
  Fate fate = Fate::unschedulable;
  /// Where it was bound, even if it was evicted later.
  NodeId node = no_node;
  PodId evicted_by = no_pod;
  /// How many nodes it had to choose from. In a large cluster, that is only a sample of those that would take it.
  std::uint32_t feasible_nodes = 0;
  /// Empty if placed.
  std::string message;
  MessageParts parts;
  std::vector<PodId> victims;
  /// If it is explained: those of the turn that it is having, oldest first.
  std::vector<std::unique_ptr<AttemptRecord>> attempts;
  /// The latest few of its finished turns, in Scheduler::records().
  std::vector<RecordStore::Key> stored_attempts;

  bool is_running() const { return fate == Fate::placed && evicted_by == no_pod; }

  /// The message without what DefaultPreemption said, and without the space before that.
  std::string_view cause() const {
    return std::string_view(message).substr(0, parts.preemption_at ? *parts.preemption_at - 1 : message.size());
  }
  /// For people: cause() without the idle text and the ", " after it.
  std::string readable_cause() const {
    std::string text(cause());
    if (parts.idle_text.length == 0 || parts.idle_text.begins_at > text.size()) return text;
    text.erase(parts.idle_text.begins_at, parts.idle_text.length + 2);
    if (text.ends_with(' ')) text.pop_back();
    return text;
  }
  /// The end of the message from "preemption: " on, or nothing.
  std::string_view preemption() const {
    return std::string_view(message).substr(parts.preemption_at.value_or(message.size()));
  }
};

}  // namespace koord::sim
