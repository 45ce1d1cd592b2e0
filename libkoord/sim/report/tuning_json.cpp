#include <cmath>

#include "sim/report/rounding.hpp"
#include "sim/report/tuning_report.hpp"

namespace koord::sim {
namespace {

std::string_view name_of(Tuning::Outcome outcome) {
  switch (outcome) {
    case Tuning::Outcome::gain: break;
    case Tuning::Outcome::meets_expectations: return "meetsExpectations";
    case Tuning::Outcome::no_gain: return "noGain";
    case Tuning::Outcome::leaves_more_pods: return "leavesMorePods";
    case Tuning::Outcome::fails_expectations: return "failsExpectations";
    case Tuning::Outcome::worse_in_given_order: return "worseInGivenOrder";
    case Tuning::Outcome::unchecked: return "unchecked";
  }
  return "gain";
}

void write_spread(doc::Writer& out, std::string_view key, const Spread& spread) {
  out.key(key).begin_object(true).member("mean", in_millionths(spread.mean));
  out.member("deviation", in_millionths(spread.deviation));
  out.member("lowest", in_millionths(spread.lowest)).member("highest", in_millionths(spread.highest)).end();
}

void write_paired(doc::Writer& out, std::string_view key, const PairedFigure& figure) {
  out.key(key).begin_object();
  write_spread(out, "start", figure.start);
  write_spread(out, "tuned", figure.tuned);
  write_spread(out, "change", figure.change);
  out.member("margin", in_millionths(figure.margin)).end();
}

void write_changes(doc::Writer& out, std::string_view key, std::span<const Tuning::Change> changes) {
  out.key(key).begin_array();
  for (const Tuning::Change& change : changes) {
    out.begin_object().member("profile", change.profile).member("plugin", change.plugin);
    out.member("setting", change.setting).member("from", change.from).member("to", change.to);
    out.member("effect", change.effect).member("worth", in_millionths(change.worth.value_or(NAN))).end();
  }
  out.end();
}

void write_trial(doc::Writer& out, const std::string& input, bool is_shuffled) {
  if (input.empty()) {
    out.key("input").null();
  } else {
    out.member("input", input);
  }
  out.member("order", is_shuffled ? "shuffled" : "given");
}

void write_report_runs(doc::Writer& out, const Tuning& tuning) {
  write_paired(out, "result", tuning.result);
  write_paired(out, "unplaced", tuning.unplaced);
  write_paired(out, tuning.has_clock ? "nodeHours" : "nodesInUse", tuning.nodes);
  write_paired(out, "evictions", tuning.evictions);
  if (tuning.has_clock) {
    write_paired(out, "meanWaitSeconds", tuning.mean_wait);
    write_paired(out, "worstWaitSeconds", tuning.worst_wait);
  }
  out.key("sizes").begin_array();
  for (const Tuning::Size& size : tuning.sizes) {
    out.begin_object().member("size", size.name).member("pods", in_millionths(size.pods));
    write_paired(out, "placed", size.placed);
    if (size.wait) write_paired(out, "waitSeconds", *size.wait);
    out.end();
  }
  out.end();
  out.key("groups").begin_array();
  for (const Tuning::Group& group : tuning.groups) {
    write_trial(out.begin_object(), group.input, group.is_shuffled);
    write_paired(out, "result", group.goal);
    out.end();
  }
  out.end();
  out.key("runs").begin_array();
  for (const Tuning::Run& run : tuning.runs) {
    write_trial(out.begin_object(true), run.input, run.is_shuffled);
    out.member("seed", run.seed).member("start", in_millionths(run.start)).member("tuned", in_millionths(run.tuned));
    out.end();
  }
  out.end();
}

}  // namespace

void write_tuning(doc::Writer& out, const Tuning& tuning) {
  out.member("kind", "TuningResult");
  out.key("goal").begin_object(true).member("name", tuning.goal.name).member("figure", tuning.goal.figure);
  out.member("unit", tuning.goal.unit).member("better", tuning.goal.is_maximised ? "higher" : "lower").end();
  out.member("replayed", tuning.has_clock);
  out.member("outcome", name_of(tuning.outcome)).member("gain", in_millionths(tuning.gain()));
  out.member("written", tuning.is_tuned_written() ? "tuned" : "start").member("writtenTo", tuning.written_file);
  const std::span<const Tuning::Change> found(tuning.changes), none;
  write_changes(out, "changes", tuning.is_tuned_written() ? found : none);
  write_changes(out, "rejectedChanges", tuning.is_tuned_written() ? none : found);
  const Tuning::Search& search = tuning.search;
  out.key("search").begin_object(true).member("runs", search.runs).member("configurations", search.configurations);
  out.member("notModelled", search.not_modelled).member("interrupted", search.was_interrupted);
  out.member("reduced", search.is_reduced).end();
  if (!tuning.runs.empty()) write_report_runs(out, tuning);
}

}  // namespace koord::sim
