#include "sim/report/result.hpp"

#include "sim/report/explanation.hpp"
#include "sim/report/tally.hpp"
#include "sim/scenario/remedy.hpp"

namespace koord::sim {
namespace {

void write_summary(doc::Writer& out, const Scheduler& run) {
  const Tally tally(run);
  out.key("summary").begin_object(true).member("nodes", run.cluster().node_count()).member("pending", tally.pending);
  out.member("placed", tally.placed).member("unplaced", tally.unplaced()).member("victims", tally.victims).end();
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

void write_outcome(doc::Writer& out, const Outcome& outcome, Scheduler& run) {
  const Catalog& catalog = run.catalog();
  const kube::Meta& meta = catalog.pod(outcome.pod).meta;
  const bool is_explained = run.explains(outcome.pod);
  out.begin_object(!is_explained).member("namespace", meta.ns).member("name", meta.name);
  if (outcome.node != no_node) {
    out.member("node", catalog.node_name(outcome.node));
  } else {
    out.key("node").null().member("reason", reason_of(outcome.fate)).member("message", outcome.message);
  }
  if (!outcome.victims.empty()) write_pod_keys(out, "victims", outcome.victims, catalog);
  if (outcome.evicted_by != no_pod) out.member("evictedBy", catalog.pod(outcome.evicted_by).meta.key());
  if (const auto added = run.world().annotations().find(outcome.pod); added != run.world().annotations().end()) {
    out.key("annotations").begin_object(true);
    for (const auto& [key, value] : added->second) out.member(key, value);
    out.end();
  }
  if (is_explained) write_explanation(out, outcome, catalog);
  if (is_explained && outcome.node == no_node) write_remedies(out, outcome.pod, run);
  out.end();
}

}  // namespace

void write_resources(doc::Writer& out, const Cluster& cluster) {
  out.key("resources").begin_array();
  for (const Utilisation& resource : utilisation_of(cluster)) {
    out.begin_object(true).member("name", resource.name);
    out.member("allocatable", resource.allocatable).member("requested", resource.requested).end();
  }
  out.end();
}

void write_pod_keys(doc::Writer& out, std::string_view key, std::span<const PodId> pods, const Catalog& catalog) {
  out.key(key).begin_array(true);
  for (const PodId pod : pods) out.value(catalog.pod(pod).meta.key());
  out.end();
}

void write_remedies(doc::Writer& out, PodId pod, Scheduler& run) {
  out.key("nearest").begin_array();
  for (const Remedy& remedy : remedies_for(pod, run)) {
    out.begin_object().member("node", run.catalog().node_name(remedy.node)).key("needs").begin_array();
    for (const Remedy::Need& need : remedy.needs)
      out.begin_object(true).member("plugin", need.plugin).member("message", need.text).end();
    out.end().end();
  }
  out.end();
}

void write_loss(doc::Writer& out, const Loss& loss, const Catalog& catalog) {
  std::set<std::string_view> names;
  for (const NodeId node : loss.nodes) names.insert(catalog.node_name(node));
  out.array_member("nodes", names).member("displaced", loss.displaced.size());
  write_pod_keys(out, "lost", loss.lost, catalog);
  out.key("budgetsExceeded").begin_array();
  for (const Loss::Overdraft& overdraft : loss.overdrafts) {
    out.begin_object(true).member("budget", overdraft.budget->meta.key());
    out.member("allowed", overdraft.allowed).member("disrupted", overdraft.disrupted).end();
  }
  out.end();
}

void write_notes(doc::Writer& out, std::span<const std::string_view> assumptions,
                 std::span<const std::string_view> warnings) {
  for (const auto& [key, lines] : {std::pair("assumptions", assumptions), std::pair("warnings", warnings)}) {
    out.key(key).begin_array();
    for (const std::string_view line : lines) out.value(line);
    out.end();
  }
}

void write_result(doc::Writer& out, Scheduler& run) {
  write_summary(out, run);
  out.key("pods").begin_array();
  for (const Outcome& outcome : run.outcomes()) write_outcome(out, outcome, run);
  out.end();
  write_resources(out, run.cluster());
  write_events(out, run);
  write_notes(out, assumptions_of(run), warnings_of(run));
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
