#include "sim/report/result.hpp"

#include "sim/report/explanation.hpp"
#include "sim/report/tally.hpp"

namespace koord::sim {
namespace {

void write_summary(doc::Writer& out, const Scheduler& run) {
  const Tally tally(run);
  out.key("summary").begin_object(true).member("nodes", run.cluster().node_count()).member("pending", tally.pending);
  out.member("placed", tally.placed).member("unplaced", tally.unplaced()).member("victims", tally.victims).end();
}

void write_resources(doc::Writer& out, const Cluster& cluster) {
  out.key("resources").begin_array();
  for (const Utilisation& resource : utilisation_of(cluster)) {
    out.begin_object(true).member("name", resource.name);
    out.member("allocatable", resource.allocatable).member("requested", resource.requested).end();
  }
  out.end();
}

void write_events(doc::Writer& out, const Scheduler& run) {
  out.key("events").begin_array();
  for (const Event& event : run.world().events()) {
    out.begin_object(true).member("pod", run.catalog().pod(event.pod).meta.key());
    out.member("type", event.is_warning ? "Warning" : "Normal").member("reason", event.reason);
    out.member("message", event.message).member("seconds", std::chrono::duration<double>(event.time).count()).end();
  }
  out.end();
}

void write_lines(doc::Writer& out, std::string_view key, const std::vector<std::string_view>& lines) {
  out.key(key).begin_array();
  for (const std::string_view line : lines) out.value(line);
  out.end();
}

}  // namespace

void write_outcome(doc::Writer& out, const Outcome& outcome, const Scheduler& run) {
  const Catalog& catalog = run.catalog();
  const kube::Meta& meta = catalog.pod(outcome.pod).meta;
  const bool is_explained = run.explains(outcome.pod);
  out.begin_object(!is_explained).member("namespace", meta.space).member("name", meta.name);
  if (outcome.node != no_node) {
    out.member("node", catalog.node_name(outcome.node));
  } else {
    out.key("node").null().member("reason", reason_of(outcome.fate)).member("message", outcome.message);
  }
  if (!outcome.victims.empty()) {
    out.key("victims").begin_array(true);
    for (const PodId victim : outcome.victims) out.value(catalog.pod(victim).meta.key());
    out.end();
  }
  if (outcome.evicted_by != no_pod) out.member("evictedBy", catalog.pod(outcome.evicted_by).meta.key());
  if (const auto added = run.world().annotations().find(outcome.pod); added != run.world().annotations().end()) {
    out.key("annotations").begin_object(true);
    for (const auto& [key, value] : added->second) out.member(key, value);
    out.end();
  }
  if (is_explained) write_explanation(out, outcome, catalog);
  out.end();
}

void write_result(doc::Writer& out, const Scheduler& run) {
  write_summary(out, run);
  out.key("pods").begin_array();
  for (const Outcome& outcome : run.outcomes()) write_outcome(out, outcome, run);
  out.end();
  write_resources(out, run.cluster());
  write_events(out, run);
  write_lines(out, "assumptions", assumptions_of(run));
  write_lines(out, "warnings", warnings_of(run));
}

std::vector<NodeId> read_preferences(const doc::Field& result, const Catalog& catalog) {
  if (result["apiVersion"].string(doc::api_version) != doc::api_version || !result["pods"]) {
    result.fail("is not a result of koordctl simulate", "make one with -o json");
  }
  std::vector<NodeId> preferred(catalog.pod_count(), no_node);
  for (const doc::Field entry : result["pods"].items()) {
    const PodId pod = catalog.find_pod(entry["namespace"].string("default"), entry["name"].string());
    if (pod != no_pod) preferred[pod] = catalog.find_node(entry["node"].string(""));
  }
  return preferred;
}

}  // namespace koord::sim
