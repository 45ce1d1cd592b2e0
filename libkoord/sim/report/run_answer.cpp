#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/report/answer.hpp"
#include "sim/report/explanation.hpp"
#include "sim/report/result.hpp"
#include "sim/report/run_page.hpp"
#include "sim/report/summary.hpp"
#include "sim/report/tally.hpp"

namespace koord::sim {
namespace {

Page opening_of(const Experiment& experiment, std::span<const Verdict> verdicts) {
  Page page{headline_of(experiment.run), is_good(experiment, verdicts)};
  if (experiment.loss && !experiment.loss->lost.empty())
    page.headline += fmt::format(" The drain loses {}.", counted(experiment.loss->lost.size(), "pod"));
  if (!verdicts.empty()) {
    const auto held = std::ranges::count_if(verdicts, &Verdict::holds);
    page.headline += fmt::format(" {} of {} met{}.", held, counted(verdicts.size(), "expectation"),
                                 verdicts[0].runs > 1 ? fmt::format(" with all of {} seeds", verdicts[0].runs) : "");
  }
  page.add(verdict_section(verdicts));
  add_scenario_sections(page, experiment);
  return page;
}

void write_rollout(doc::Writer& out, const Rollout& rollout) {
  out.begin_object().member("deployment", rollout.deployment->meta.key()).member("finished", rollout.is_finished);
  out.member("surgeFits", rollout.surge_fits())
      .member("maxSurge", rollout.max_surge)
      .member("maxUnavailable", rollout.max_unavailable);
  out.key("steps").begin_array();
  for (const Rollout::Step& step : rollout.steps) {
    out.begin_object(true)
        .member("created", step.created)
        .member("placed", step.placed)
        .member("waiting", step.waiting);
    out.member("removed", step.removed).member("oldPods", step.old_pods).member("newPods", step.new_pods).end();
  }
  out.end().end();
}

}  // namespace

bool is_good(const Experiment& experiment, std::span<const Verdict> verdicts) {
  return verdicts.empty() ? experiment.is_good() : std::ranges::all_of(verdicts, &Verdict::holds);
}

Page page_of(Experiment& experiment, std::span<const Verdict> verdicts) {
  Scheduler& run = experiment.run;
  Page page = opening_of(experiment, verdicts);
  page.add(unplaced_section(run));
  page.add(eviction_section(run));
  page.add(placed_section(run));
  page.add(utilisation_section(run.cluster()));
  add_note_sections(page, assumptions_of(run), warnings_of(run));
  return page;
}

void print_run(Output& out, Experiment& experiment, std::span<const Verdict> verdicts, bool wide) {
  Scheduler& run = experiment.run;
  Page opening = opening_of(experiment, verdicts), closing;
  if (!wide) opening.add(placed_section(run));
  opening.add(eviction_section(run));
  print_page(out, opening, wide);
  wide ? print_every_pod_and_node(out, run) : print_unplaced(out, run);
  closing.add(utilisation_section(run.cluster()));
  add_note_sections(closing, assumptions_of(run), {});
  for (const Section& section : closing.sections) print_section(out, section, wide);
  for (const Outcome& outcome : run.outcomes()) {
    if (!run.explains(outcome.pod)) continue;
    print_explanation(out, outcome, run);
    const Section remedies = remedy_section(outcome.pod, run, "  What would make it fit");
    if (!remedies.rows.empty()) print_section(out, remedies, wide);
  }
}

void write_answer(doc::Writer& out, Experiment& experiment, std::span<const Verdict> verdicts) {
  write_result(out, experiment.run);
  if (experiment.loss)
    write_loss(out.key("drain").begin_object(), *experiment.loss, experiment.run.catalog()), out.end();
  if (!experiment.rollouts.empty()) {
    out.key("rollouts").begin_array();
    for (const Rollout& rollout : experiment.rollouts) write_rollout(out, rollout);
    out.end();
  }
  if (verdicts.empty()) return;
  out.key("expectations").begin_array();
  for (const Verdict& verdict : verdicts) {
    out.begin_object(true)
        .member("name", verdict.title)
        .member("met", verdict.holds())
        .member("message", verdict.finding);
    out.member("seeds", verdict.runs).array_member("failedSeeds", verdict.failed_seeds).end();
  }
  out.end();
}

}  // namespace koord::sim
