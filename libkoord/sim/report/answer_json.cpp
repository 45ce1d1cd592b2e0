#include "sim/report/answer_json.hpp"

#include <cmath>
#include <set>

#include "base/timestamp.hpp"
#include "sim/report/pools_json.hpp"
#include "sim/report/replay_report.hpp"
#include "sim/report/run_json.hpp"
#include "sim/report/tuning_report.hpp"

namespace koord::sim {
namespace {

using NoteList = std::span<const kube::Note>;

void write_note_texts(doc::Writer& out, NoteList notes) {
  using enum kube::Note::Kind;
  for (const auto& [key, kind] : {std::pair("assumptions", assumption), std::pair("warnings", warning)}) {
    out.key(key).begin_array();
    for (const kube::Note& note : notes) {
      if (note.kind == kind) out.value(note.text);
    }
    out.end();
  }
}

void write_text_or_null(doc::Writer& out, std::string_view key, const std::string& text) {
  if (text.empty()) {
    out.key(key).null();
  } else {
    out.member(key, text);
  }
}

void write_workload(doc::Writer& out, const WorkloadResult& workload) {
  out.begin_object(true).member("workload", workload.title).member("ready", workload.ready);
  out.member("pending", workload.pending).member("starting", workload.starting);
  out.member("updated", workload.updated).member("created", workload.created);
  write_text_or_null(out, "refusal", workload.refusal);
  if (workload.is_rolled_out) {
    out.member("rolledOut", *workload.is_rolled_out);
  } else {
    out.key("rolledOut").null();
  }
  out.member("failed", workload.has_failed).end();
}

void write_step(doc::Writer& out, const StepResult& step) {
  out.begin_object().member("name", step.name).member("finished", step.run.obstacles.empty());
  out.member("good", step.run.is_good()).member("victims", step.run.summary.victims);
  out.key("workloads").begin_array();
  for (const WorkloadResult& workload : step.workloads) write_workload(out, workload);
  out.end();
  write_scenario(out, step.run);
  out.end();
}

void write_members(doc::Writer& out, const Placement& placement, NoteList notes) {
  out.member("kind", "SimulationResult");
  write_run(out, placement.run);
  write_note_texts(out, notes);
  write_scenario(out, placement.run);
  if (!placement.running_pods.empty()) {
    out.key("runningPods").begin_array();
    for (const RunningPodResult& pod : placement.running_pods) {
      out.begin_object().member("runsOn", placement.run.cluster.node_name(pod.runs_on));
      write_pod(out.key("placedAgain"), pod.again, placement.run);
      out.end();
    }
    out.end();
  }
  if (!placement.steps.empty()) {
    out.key("steps").begin_array();
    for (const StepResult& step : placement.steps) write_step(out, step);
    out.end();
  }
}

void write_verdicts(doc::Writer& out, const Answer& answer) {
  if (answer.verdicts.empty()) return;
  out.key("expectations").begin_array();
  for (const Verdict& verdict : answer.verdicts) {
    out.begin_object(true).member("name", verdict.title).member("met", verdict.holds());
    out.member("message", verdict.finding).member("seeds", verdict.runs);
    out.array_member("failedSeeds", verdict.failed_seeds);
    if (!verdict.failed_losses.empty()) out.array_member("failedLosses", verdict.failed_losses);
    out.end();
  }
  out.end();
  if (answer.seeds_tried() == 1) return;
  out.key("seeds").begin_object(true).member("tried", answer.seeds_tried()).member("good", answer.good_seeds());
  out.member("tight", answer.was_tight).end();
}

void write_outages(doc::Writer& out, std::span<const Outage> outages) {
  out.key("outages").begin_array();
  for (const Outage& outage : outages) {
    out.begin_object(true).member("workload", outage.ready.workload);
    write_text_or_null(out, "budget", outage.budget != nullptr ? outage.budget->meta.key() : "");
    out.member("wanted", outage.wanted).member("before", outage.ready.before).member("lowest", outage.ready.lowest);
    out.member("after", outage.ready.after).member("lasting", outage.is_lasting()).end();
  }
  out.end();
}

void write_members(doc::Writer& out, const Copies& copies, NoteList notes) {
  out.member("kind", "CapacityResult").member("of", copies.title).member("copies", copies.count);
  out.key("nodes").begin_object();
  for (const auto& [name, count] : copies.by_node) out.member(name, count);
  out.end();
  out.key("next").begin_object().member("reason", copies.next.reason).member("message", copies.next.message);
  write_nearest(out, copies.nearest, copies.run.cluster);
  out.end().member("leftPending", copies.left_pending);
  write_scenario(out, copies.run);
  write_resources(out, copies.run.cluster);
  write_note_texts(out, notes);
}

void write_members(doc::Writer& out, const NewNodes& nodes, NoteList notes) {
  write_new_nodes(out, nodes);
  write_run(out, nodes.run);
  write_note_texts(out, notes);
  write_scenario(out, nodes.run);
}

void write_members(doc::Writer& out, const Shrink& shrink, NoteList notes) {
  write_shrink(out, shrink);
  write_run(out, shrink.run);
  write_note_texts(out, notes);
  write_scenario(out, shrink.run);
}

void write_members(doc::Writer& out, const Tuning& tuning, NoteList notes) {
  write_tuning(out, tuning);
  write_note_texts(out, notes);
}

void write_members(doc::Writer& out, const Drill& drill, NoteList notes) {
  out.member("kind", "DrillResult").member("label", drill.label).member("harmful", drill.harmful());
  out.member("unlabelledNodes", drill.unlabelled_nodes).member("unplacedBefore", drill.before.summary.unplaced());
  if (drill.before.pools) write_pools_result(out, *drill.before.pools);
  out.key("losses").begin_array();
  for (const Damage& damage : drill.damages) {
    out.begin_object().member("value", damage.value).member("harm", damage.harm());
    write_loss(out, damage.loss);
    if (drill.before.pools) out.array_member("newNodes", damage.new_nodes);
    out.key("stranded").begin_array();
    for (const Damage::StrandedPod& stranded : damage.stranded) {
      out.begin_object(true).member("pod", stranded.pod->meta.key()).member("message", stranded.message).end();
    }
    out.end();
    write_pod_keys(out, "victims", damage.victims);
    write_obstacles(out, damage.obstacles);
    write_outages(out, damage.outages);
    out.member("good", !damage.fails).member("seeds", damage.seeds);
    out.end();
  }
  out.end();
  write_note_texts(out, notes);
}

void write_comparison(doc::Writer& out, const Comparison& comparison) {
  out.member("before", comparison.before).member("after", comparison.after);
  out.key("changes").begin_array();
  for (const PodChange& change : comparison.changes) {
    out.begin_object(true).member("namespace", change.ns).member("name", change.name);
    out.member("workload", change.workload).member("change", change.kind_name());
    write_text_or_null(out, "from", change.from);
    write_text_or_null(out, "to", change.to);
    write_text_or_null(out, "plugin", change.plugin);
    write_text_or_null(out, "behaviour", std::string(change.behaviour));
    out.member("knockOn", change.is_knock_on).member("why", change.why).end();
  }
  out.end();
  out.key("behaviours").begin_array();
  for (const BehaviourChange& behaviour : comparison.behaviours) {
    out.begin_object().member("name", behaviour.name).member("change", behaviour.change_name());
    out.member("effect", behaviour.effect).member("upstreamFile", behaviour.upstream_file);
    out.member("pods", comparison.pods_changed_by(behaviour)).end();
  }
  out.end();
  const auto in_hundredths = [](double value) { return std::round(value * 100) / 100; };
  out.key("measures").begin_object();
  for (const Measure& measure : comparison.measures) {
    out.key(measure.key).begin_object(true);
    out.member("before", in_hundredths(measure.before)).member("after", in_hundredths(measure.after)).end();
  }
  out.end();
  out.key("together").begin_array();
  for (const Crowding& crowding : comparison.crowdings) {
    out.begin_object(true).member("workload", crowding.workload).member("replicas", crowding.replicas);
    out.member("unit", crowding.unit).member("before", crowding.before).member("after", crowding.after).end();
  }
  out.end();
}

void write_members(doc::Writer& out, const Comparisons& comparisons, NoteList notes) {
  if (comparisons.size() == 1) {
    write_comparison(out.member("kind", "DiffResult"), comparisons.front());
  } else {
    out.member("kind", "DiffResults").key("comparisons").begin_array();
    for (const Comparison& comparison : comparisons) {
      write_comparison(out.begin_object(), comparison);
      out.member("good", comparison.is_good).end();
    }
    out.end();
  }
  write_note_texts(out, notes);
}

void write_members(doc::Writer& out, const Upgrade& upgrade, NoteList notes) {
  out.member("kind", "UpgradeResult").member("finished", upgrade.is_finished());
  out.member("nodes", upgrade.nodes).member("replaced", upgrade.replaced).member("surge", upgrade.surge);
  out.key("batches").begin_array();
  for (const Upgrade::Batch& batch : upgrade.batches) {
    out.begin_object(true).array_member("oldNodes", batch.old_nodes).array_member("newNodes", batch.new_nodes);
    out.member("evicted", batch.evicted).member("waiting", batch.waiting).end();
  }
  out.end();
  write_run(out, upgrade.run);
  write_note_texts(out, notes);
  write_scenario(out, upgrade.run);
}

void write_members(doc::Writer& out, const ReplayResult& result, NoteList notes) {
  write_replay(out, result);
  write_note_texts(out, notes);
}

void write_members(doc::Writer& out, const ReplayComparison& comparison, NoteList notes) {
  write_replay_comparison(out, comparison);
  write_note_texts(out, notes);
}

std::string_view kind_name(kube::Note::Kind kind) {
  if (kind == kube::Note::Kind::warning) return "warning";
  return kind == kube::Note::Kind::assumption ? "assumption" : "accepted";
}

}  // namespace

void write_answer(doc::Writer& out, const Answer& answer) {
  out.begin_object().member("apiVersion", doc::api_version);
  std::visit([&](const auto& result) { write_members(out, result, answer.notes); }, answer.result);
  out.member("good", answer.is_good());
  write_verdicts(out, answer);
  if (answer.seed != 0) out.member("seed", answer.seed);
  if (answer.dump_time) out.member("dumpTime", timestamp_text(*answer.dump_time));
  out.member("kubernetesVersion", answer.kubernetes.version.minor_text());
  out.member("kubernetesPatchVersion", answer.kubernetes.version.text());
  out.member("kubernetesVersionReason", answer.kubernetes.reason);
  write_coded_notes(out, answer.notes);
  out.end();
}

void write_coded_notes(doc::Writer& out, NoteList notes) {
  std::set<std::string_view> accepted;
  out.key("notes").begin_array();
  for (const kube::Note& note : notes) {
    out.begin_object(true).member("kind", kind_name(note.kind)).member("code", note.code);
    out.member("message", note.text).end();
    if (note.kind == kube::Note::Kind::accepted) accepted.insert(note.code);
  }
  out.end().array_member("accepted", accepted);
}

}  // namespace koord::sim
