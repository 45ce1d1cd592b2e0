#pragma once

#include <map>
#include <optional>

#include "base/duration.hpp"
#include "sim/framework/node_batch.hpp"
#include "sim/framework/point.hpp"
#include "sim/framework/score_list.hpp"

namespace koord::sim {

/// All that happened in one attempt of a pod that is being explained. Names and reasons live as long as the Scheduler.
struct AttemptRecord {
  /// A call of a plugin at a point that is not per node.
  struct Call {
    Point point;
    std::string_view plugin;
    Status status;
    Duration timeout{};  // at Permit
  };
  /// The nodes to which a PreFilter plugin confined the pod.
  struct Limit {
    std::string_view plugin;
    NodeSet nodes;
  };
  /// The scores of one plugin, or of one extender under its name.
  struct PluginScores {
    std::string_view plugin;
    std::int64_t weight;
    /// In the order of `scored`.
    ScoreList raw, normalized;

    std::int64_t raw_at(std::size_t at) const { return raw[at]; }
    std::int64_t weighted_at(std::size_t at) const { return weight * normalized[at]; }
  };
  /// A script's Before or After function replaced a plugin's answer.
  struct Change {
    std::string_view point;  // "NormalizeScore"
    std::string_view plugin;
    NodeId node;                     // or no_node
    std::optional<std::string> own;  // absent if the plugin was skipped
    std::string changed;
  };
  /// An HTTP extender's reply, as JSON.
  struct Reply {
    std::string_view verb;  // "filter", "prioritize" or "preempt"
    std::string_view extender;
    std::string body;
  };

  std::vector<Call> calls;
  std::vector<Limit> limits;
  /// The filters that were not skipped, in order. A node met those up to the one that rejected it.
  std::vector<std::string_view> filters;
  /// The nodes that the filters were asked about.
  NodeSet scanned;
  Rejections rejections;
  /// The nodes that a filter or an extender rejected: those with an entry of their own in upstream's NodeToStatus. A
  /// node that PreFilter ruled out is not among them. It has the size of `scanned`.
  NodeSet with_own_status;
  std::uint32_t feasible = 0;
  std::vector<NodeId> scored;
  std::vector<PluginScores> scores;
  /// The nodes with the highest total.
  std::vector<NodeId> tied;
  NodeId chosen = no_node;
  /// It was chosen, unscored, because the pod was nominated to it.
  bool took_nominated_node = false;
  /// By a PostFilter plugin, in this attempt.
  NodeId nominated = no_node;
  std::vector<Change> changes;
  std::vector<Reply> replies;
  std::map<std::string, std::string> custom_results;

  std::int64_t total_at(std::size_t at) const {
    std::int64_t total = 0;
    for (const PluginScores& plugin : scores) total += plugin.weighted_at(at);
    return total;
  }
};

}  // namespace koord::sim
