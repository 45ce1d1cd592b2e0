#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/report/answer.hpp"
#include "sim/report/explanation.hpp"
#include "sim/report/result.hpp"
#include "sim/report/run_page.hpp"
#include "sim/report/tally.hpp"

namespace koord::sim {
namespace {

std::vector<std::string_view> with_more(std::vector<std::string_view> texts, const std::set<std::string>& more) {
  for (const std::string& text : more) {
    if (std::ranges::count(texts, text) == 0) texts.emplace_back(text);
  }
  return texts;
}

std::vector<PodId> stranded_pods(const Damage& damage) {
  std::vector<PodId> pods;
  for (const Damage::Failure& failure : damage.stranded) pods.push_back(failure.pod);
  return pods;
}

Table::Cell count_cell(std::size_t count, Colour unless_zero) {
  return {std::to_string(count), count > 0 ? unless_zero : Colour::none};
}

}  // namespace

std::string damage_text(const Damage& damage, const Catalog& catalog) {
  std::vector<std::string> parts;
  if (!damage.stranded.empty()) parts.push_back("no node for " + some_pods(stranded_pods(damage), catalog));
  if (!damage.loss.lost.empty()) parts.push_back("lost: " + some_pods(damage.loss.lost, catalog));
  if (!damage.victims.empty()) parts.push_back("evicted: " + some_pods(damage.victims, catalog));
  return join(parts, "; ");
}

Page page_of(const Drill& drill, Experiment& base) {
  const Catalog& catalog = base.run.catalog();
  const std::string values = fmt::format("{} of {}", counted(drill.damages.size(), "value"), drill.label);
  Page page{drill.harmful() == 0
                ? fmt::format("The cluster can lose any one of {}.", values)
                : fmt::format("Of {}, the loss of {} would leave pods without a node.", values, drill.harmful()),
            drill.harmful() == 0};
  add_scenario_sections(page, base);
  Section ranking{.heading = "The worst first",
                  .columns = {"Value", "Nodes", "Displaced", "Stranded", "Lost", "Evicted", "Budgets", "Pods"}};
  if (drill.unlabelled_nodes > 0)
    ranking.lines.emplace_back(fmt::format("Not tried: {} without the label.", counted(drill.unlabelled_nodes, "node")),
                               Colour::yellow);
  if (const std::size_t unplaced = Tally(base.run).unplaced(); unplaced > 0) {
    ranking.lines.emplace_back(
        fmt::format("Not counted: {} with no node even before any loss.", counted(unplaced, "pod")), Colour::yellow);
  }
  for (const Damage& damage : drill.damages) {
    ranking.rows.push_back(
        {damage.value, std::to_string(damage.loss.nodes.size()), std::to_string(damage.loss.displaced.size()),
         count_cell(damage.stranded.size(), Colour::red), count_cell(damage.loss.lost.size(), Colour::red),
         count_cell(damage.victims.size(), Colour::red), count_cell(damage.loss.overdrafts.size(), Colour::yellow),
         damage_text(damage, catalog)});
  }
  page.add(std::move(ranking));
  if (const Damage& worst = drill.damages.front(); !worst.stranded.empty()) {
    page.add({.heading = fmt::format("Without {}, for {}", worst.value, catalog.pod(worst.stranded[0].pod).meta.key()),
              .lines = {readable_message(worst.stranded[0].message)}});
  }
  add_note_sections(page, with_more(assumptions_of(base.run), drill.assumptions),
                    with_more(warnings_of(base.run), drill.warnings));
  return page;
}

void write_answer(doc::Writer& out, const Drill& drill, const Experiment& base) {
  const Catalog& catalog = base.run.catalog();
  out.member("label", drill.label).member("harmful", drill.harmful()).member("unlabelledNodes", drill.unlabelled_nodes);
  out.member("unplacedBefore", Tally(base.run).unplaced()).key("losses").begin_array();
  for (const Damage& damage : drill.damages) {
    out.begin_object().member("value", damage.value).member("harm", damage.harm());
    write_loss(out, damage.loss, catalog);
    out.key("stranded").begin_array();
    for (const Damage::Failure& failure : damage.stranded) {
      out.begin_object(true)
          .member("pod", catalog.pod(failure.pod).meta.key())
          .member("message", failure.message)
          .end();
    }
    write_pod_keys(out.end(), "victims", damage.victims, catalog);
    out.end();
  }
  write_notes(out.end(), with_more(assumptions_of(base.run), drill.assumptions),
              with_more(warnings_of(base.run), drill.warnings));
}

}  // namespace koord::sim
