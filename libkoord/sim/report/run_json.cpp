#include "sim/report/run_json.hpp"

#include <numeric>

#include "sim/report/koordinator_report.hpp"
#include "sim/report/pools_json.hpp"
#include "sim/result/node_groups.hpp"

namespace koord::sim {
namespace {

using ScoreAt = std::int64_t (AttemptRecord::PluginScores::*)(std::size_t) const;

void write_scores(doc::Writer& out, std::string_view key, const AttemptRecord& record, const ClusterResult& cluster,
                  ScoreAt score_at) {
  std::vector<std::size_t> by_name(record.scored.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::sort(by_name, {},
                    [&](std::size_t at) -> const std::string& { return cluster.node_name(record.scored[at]); });
  out.key(key).begin_object();
  for (const std::size_t at : by_name) {
    out.key(cluster.node_name(record.scored[at])).begin_object(true);
    for (const AttemptRecord::PluginScores& plugin : record.scores) out.member(plugin.plugin, (plugin.*score_at)(at));
    out.end();
  }
  out.end();
}

void write_script_changes(doc::Writer& out, AttemptRecords attempts, const ClusterResult& cluster) {
  if (std::ranges::all_of(attempts, [](const auto& attempt) { return attempt->changes.empty(); })) return;
  out.key("changes").begin_array();
  for (const auto& attempt : attempts) {
    for (const AttemptRecord::Change& change : attempt->changes) {
      out.begin_object(true).member("point", change.point).member("plugin", change.plugin);
      if (change.node != no_node) out.member("node", cluster.node_name(change.node));
      if (change.own) {
        out.member("own", *change.own);
      } else {
        out.key("own").null();
      }
      out.member("changed", change.changed).end();
    }
  }
  out.end();
}

void write_explanation(doc::Writer& out, AttemptRecords attempts, const ClusterResult& cluster) {
  static const AttemptRecord untried;
  const AttemptRecord& record = attempts.empty() ? untried : *deciding_attempt(attempts);
  out.key("filters").begin_object();
  for (const FilterVerdict& verdict : filter_verdicts(record, cluster.nodes_by_name)) {
    out.key(cluster.node_name(verdict.node)).begin_object(true);
    if (!verdict.plugin.empty()) out.member(verdict.plugin, verdict.status.message);
    out.end();
  }
  out.end();
  write_scores(out, "scores", record, cluster, &AttemptRecord::PluginScores::weighted_at);
  write_scores(out, "rawScores", record, cluster, &AttemptRecord::PluginScores::raw_at);
  std::vector<std::string_view> tied;
  for (const NodeId node : record.tied) tied.emplace_back(cluster.node_name(node));
  std::ranges::sort(tied);
  out.array_member("tied", tied);
  write_script_changes(out, attempts, cluster);
  if (attempts.empty() || attempts.back()->custom_results.empty()) return;
  out.key("customResults").begin_object();
  for (const auto& [key, value] : attempts.back()->custom_results) out.member(key, value);
  out.end();
}

void write_pod_result(doc::Writer& out, const PodResult& pod, const std::string& workload,
                      const ClusterResult& cluster) {
  out.begin_object(/*flat=*/!pod.explanation).member("namespace", pod.pod->meta.ns).member("name", pod.pod->meta.name);
  out.member("workload", workload);
  if (pod.node != no_node) {
    out.member("node", cluster.node_name(pod.node));
  } else {
    out.key("node").null();
  }
  if (!pod.reason.empty()) out.member("reason", pod.reason).member("message", pod.message);
  if (!pod.victims.empty()) write_pod_keys(out, "victims", pod.victims);
  if (pod.evicted_by != nullptr) out.member("evictedBy", pod.evicted_by->meta.key());
  if (pod.annotations != nullptr) {
    out.key("annotations").begin_object(true);
    for (const auto& [key, value] : *pod.annotations) out.member(key, value);
    out.end();
  }
  if (pod.explanation) {
    write_explanation(out, pod.explanation->read_attempts(), cluster);
    if (pod.node == no_node) write_nearest(out, pod.explanation->nearest, cluster);
  }
  out.end();
}

void write_rollout(doc::Writer& out, const Rollout& rollout) {
  const kube::Workload& workload = *rollout.workload;
  out.begin_object().member("workload", workload.title());
  if (workload.kind == kube::Workload::Kind::deployment) out.member("deployment", workload.meta.key());
  out.member("finished", rollout.is_finished);
  out.member("surgeFits", rollout.surge_fits());
  out.member("maxSurge", rollout.max_surge).member("maxUnavailable", rollout.max_unavailable);
  out.key("steps").begin_array();
  for (const Rollout::Step& step : rollout.steps) {
    out.begin_object(true).member("created", step.created).member("placed", step.placed);
    out.member("waiting", step.waiting).member("removed", step.removed);
    out.member("oldPods", step.old_pods).member("newPods", step.new_pods).end();
  }
  out.end().end();
}

void write_uses(doc::Writer& out, std::span<const ResourceUse> resources) {
  out.key("resources").begin_array();
  for (const ResourceUse& resource : resources) {
    out.begin_object(true).member("name", resource.name);
    out.member("allocatable", resource.allocatable).member("requested", resource.requested).end();
  }
  out.end();
}

}  // namespace

void write_pod(doc::Writer& out, const PodResult& pod, const RunResult& run) {
  write_pod_result(out, pod, workload_title(*pod.pod, *run.inventory), run.cluster);
}

void write_run(doc::Writer& out, const RunResult& run) {
  const Summary& summary = run.summary;
  out.key("summary").begin_object(true).member("nodes", run.cluster.present.count()).member("pending", summary.pending);
  out.member("placed", summary.placed).member("unplaced", summary.unplaced()).member("victims", summary.victims).end();
  out.key("pods").begin_array();
  for (const PodResult& pod : run.pods) write_pod(out, pod, run);
  out.end();
  write_resources(out, run.cluster);
  write_koordinator_result(out, run.koordinator);
  out.key("events").begin_array();
  for (const EventResult& event : run.events) {
    out.begin_object(true).member("pod", event.pod->meta.key());
    out.member("type", event.is_warning ? "Warning" : "Normal").member("reason", event.reason);
    out.member("message", event.message).member("seconds", std::chrono::duration<double>(event.time).count()).end();
  }
  out.end();
}

void write_scenario(doc::Writer& out, const RunResult& run) {
  if (run.pools) write_pools_result(out, *run.pools);
  if (run.drain) {
    write_loss(out.key("drain").begin_object(), *run.drain);
    out.end();
  }
  write_pod_keys(out, "lost", run.lost);
  if (!run.refused_objects.empty()) {
    out.key("refused").begin_array();
    for (const RefusalResult& refused : run.refused_objects) {
      out.begin_object(true).member("object", refused.object).member("message", refused.message).end();
    }
    out.end();
  }
  write_obstacles(out, run.obstacles);
  if (run.rollouts.empty()) return;
  out.key("rollouts").begin_array();
  for (const Rollout& rollout : run.rollouts) write_rollout(out, rollout);
  out.end();
}

void write_obstacles(doc::Writer& out, std::span<const Obstacle> obstacles) {
  if (obstacles.empty()) return;
  out.key("stuck").begin_array();
  for (const Obstacle& obstacle : obstacles) {
    out.begin_object().member("what", obstacle.subject).member("waitsFor", obstacle.waits_for);
    out.member("remedy", obstacle.remedy).end();
  }
  out.end();
}

void write_resources(doc::Writer& out, const ClusterResult& cluster) {
  write_uses(out, cluster.resources);
  out.key("nodeGroups").begin_array();
  for (const NodeGrouping& grouping : node_groupings(cluster)) {
    for (const GroupUse& group : grouping.groups) {
      out.begin_object().member("label", grouping.label).member("value", group.value).member("nodes", group.nodes);
      write_uses(out, group.resources);
      out.end();
    }
  }
  out.end();
}

void write_loss(doc::Writer& out, const LossResult& loss) {
  out.array_member("nodes", loss.nodes).member("displaced", loss.displaced);
  write_pod_keys(out, "lost", loss.lost);
  out.key("budgetsExceeded").begin_array();
  for (const ExceededBudget& exceeded : loss.exceeded_budgets) {
    out.begin_object(true).member("budget", exceeded.budget->meta.key());
    out.member("allowed", exceeded.allowed).member("disrupted", exceeded.disrupted).end();
  }
  out.end().member("loss", name_of(loss.kind)).member("finished", loss.is_finished);
  write_pod_keys(out, "notEvicted", loss.not_evicted);
  write_pod_keys(out, "emptyDirLost", loss.with_empty_dirs);
}

void write_pod_keys(doc::Writer& out, std::string_view key, const PodList& pods) {
  out.key(key).begin_array(true);
  for (const kube::Pod* pod : pods) out.value(pod->meta.key());
  out.end();
}

void write_nearest(doc::Writer& out, std::span<const Remedy> remedies, const ClusterResult& cluster) {
  out.key("nearest").begin_array();
  for (const Remedy& remedy : remedies) {
    out.begin_object().member("node", cluster.node_name(remedy.node)).key("needs").begin_array();
    for (const Remedy::Need& need : remedy.needs) {
      out.begin_object(true).member("plugin", need.plugin).member("message", need.text).end();
    }
    out.end().end();
  }
  out.end();
}

}  // namespace koord::sim
