#include <cmath>

#include "base/timestamp.hpp"
#include "sim/report/replay_report.hpp"
#include "sim/report/run_json.hpp"

namespace koord::sim {
namespace {

void write_seconds(doc::Writer& out, std::string_view key, std::optional<Duration> time) {
  out.key(key);
  if (!time) {
    out.null();
  } else if (*time % std::chrono::seconds(1) == Duration::zero()) {
    out.value(std::chrono::floor<std::chrono::seconds>(*time).count());
  } else {
    out.value(std::chrono::duration<double>(std::chrono::round<std::chrono::microseconds>(*time)).count());
  }
}

double with_four_decimals(double value) { return std::round(value * 1e4) / 1e4; }

void write_cost_or_null(doc::Writer& out, std::optional<double> cost) {
  if (cost) {
    out.member("cost", with_four_decimals(*cost));
  } else {
    out.key("cost").null();
  }
}

std::optional<Duration> wait_of(const ReplayedPod* pod) {
  return pod != nullptr && pod->start ? std::optional(pod->wait) : std::nullopt;
}

void write_wait_members(doc::Writer& out, const Waits& waits) {
  const auto if_any = [&](Duration time) { return waits.started > 0 ? std::optional(time) : std::nullopt; };
  out.member("pods", waits.pods).member("started", waits.started);
  write_seconds(out, "meanSeconds", if_any(waits.mean));
  write_seconds(out, "medianSeconds", if_any(waits.median));
  write_seconds(out, "p95Seconds", if_any(waits.p95));
  write_seconds(out, "worstSeconds", if_any(waits.worst));
  out.end();
}

void write_waits(doc::Writer& out, const ReplayResult& result) {
  write_wait_members(out.key("waits").begin_object().key("all").begin_object(true), result.waits);
  out.key("byNamespace").begin_array();
  for (const Waits& waits : result.waits_by_namespace)
    write_wait_members(out.begin_object(true).member("namespace", waits.group), waits);
  out.end().key("bySize").begin_array();
  for (const Waits& waits : result.waits_by_size)
    write_wait_members(out.begin_object(true).member("size", waits.group), waits);
  out.end().end();
}

/// All but the pods and the samples.
void write_replay_totals(doc::Writer& out, const ReplayResult& result) {
  out.key("summary").begin_object(true).member("pods", result.pods.size()).member("started", result.waits.started);
  out.member("finished", result.finished).member("unplaced", result.left_waiting).member("lost", result.lost.size());
  out.member("evictions", result.evictions);
  write_seconds(out, "makespanSeconds", result.makespan);
  write_seconds(out, "durationSeconds", result.duration);
  out.member("nodeHours", with_four_decimals(result.node_hours));
  write_cost_or_null(out, result.cost);
  out.end();
  write_waits(out, result);
  out.key("use").begin_array();
  for (const UseOverTime& use : result.use) {
    out.begin_object(true).member("name", use.resource).member("meanPercent", with_four_decimals(use.mean));
    out.member("peakPercent", with_four_decimals(use.peak)).end();
  }
  out.end();
  if (result.pools.empty()) return;
  out.key("pools").begin_array();
  for (const PoolOverTime& pool : result.pools) {
    out.begin_object(true).member("name", pool.name).member("added", pool.added).member("removed", pool.removed);
    out.member("mostNodes", pool.most_nodes).member("nodeHours", with_four_decimals(pool.node_hours));
    write_cost_or_null(out, pool.cost);
    out.end();
  }
  out.end();
}

void write_replayed_pod(doc::Writer& out, const ReplayedPod& pod, const ReplayResult& result) {
  out.begin_object(true).member("namespace", pod.pod->meta.ns).member("name", pod.pod->meta.name);
  out.member("workload", result.workload_of(pod));
  if (pod.node != nullptr) {
    out.member("node", pod.node->meta.name);
  } else {
    out.key("node").null();
  }
  write_seconds(out, "arrivalSeconds", pod.arrival);
  write_seconds(out, "waitSeconds", wait_of(&pod));
  write_seconds(out, "startSeconds", pod.start);
  write_seconds(out, "endSeconds", pod.end);
  if (pod.evictions > 0) out.member("evictions", pod.evictions);
  if (pod.evicted_by != nullptr) out.member("evictedBy", pod.evicted_by->meta.key());
  if (!pod.reason.empty()) out.member("reason", pod.reason).member("message", pod.message);
  out.end();
}

void write_samples(doc::Writer& out, const ReplayResult& result) {
  out.key("timeline").begin_array();
  for (const ReplaySample& sample : result.samples) {
    write_seconds(out.begin_object(true), "timeSeconds", sample.time);
    out.member("waiting", sample.waiting).member("running", sample.running).member("nodes", sample.nodes);
    out.key("usePercent").begin_object(true);
    for (std::size_t at = 0; at < result.use.size(); ++at)
      out.member(result.use[at].resource, with_four_decimals(sample.percent_used[at]));
    out.end().end();
  }
  out.end();
}

}  // namespace

void write_replay(doc::Writer& out, const ReplayResult& result) {
  out.member("kind", "ReplayResult");
  if (result.start_date) out.member("startTime", timestamp_text(*result.start_date));
  write_replay_totals(out, result);
  out.key("pods").begin_array();
  for (const ReplayedPod& pod : result.pods) write_replayed_pod(out, pod, result);
  out.end();
  write_pod_keys(out, "lost", result.lost);
  out.array_member("faults", result.faults);
  write_samples(out, result);
}

void write_replay_comparison(doc::Writer& out, const ReplayComparison& comparison) {
  out.member("kind", "ReplayDiffResult").key("replays").begin_array();
  for (const ReplayComparison::Side& side : comparison.sides) {
    write_replay_totals(out.begin_object().member("name", side.name), *side.result);
    if (&side != &comparison.sides.front()) {
      out.member("good", side.is_good).key("changes").begin_array();
      for (const auto [before, after] : side.changes) {
        const kube::Meta& meta = (before != nullptr ? before : after)->pod->meta;
        out.begin_object(true).member("namespace", meta.ns).member("name", meta.name);
        write_seconds(out, "waitBeforeSeconds", wait_of(before));
        write_seconds(out, "waitAfterSeconds", wait_of(after));
        out.end();
      }
      out.end();
    }
    out.end();
  }
  out.end();
}

}  // namespace koord::sim
