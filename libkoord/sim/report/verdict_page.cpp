#include "sim/report/verdict_page.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "kube/read/dump_age.hpp"

namespace koord::sim {
namespace {

Section expectation_section(std::vector<Verdict> verdicts) {
  const auto met = std::ranges::stable_partition(verdicts, std::not_fn(&Verdict::holds));
  Grid grid{.columns = {"Verdict", "Expectation", "Found"}, .may_be_cut = false};
  for (const Verdict& verdict : verdicts)
    grid.rows.push_back({verdict_cell(verdict.holds()), verdict.title, verdict.text()});
  Section section = grid_section("Expectations", std::move(grid));
  if (met.size() < verdicts.size()) section.rank = Section::Rank::failure;
  return section;
}

Section luck_section(const std::vector<Verdict>& verdicts) {
  Section section{.heading = "With other seeds", .rank = Section::Rank::failure};
  const auto failed = std::ranges::find_if_not(verdicts, &Verdict::holds);
  if (failed == verdicts.end()) return section;
  section.add_line(failed->finding, Colour::red);
  section.add_line(
      fmt::format("Ties and the order of pods are left to chance in a cluster. --seed {} shows this outcome.",
                  failed->failed_seeds.front()));
  return section;
}

std::string verdicts_headline(const Answer& answer) {
  const std::size_t seeds = answer.seeds_tried(), good_seeds = answer.good_seeds();
  if (answer.has_expectations) {
    return fmt::format("{} {} of {} met{}.", answer.was_tight ? " Room is tight." : "",
                       std::ranges::count_if(answer.verdicts, &Verdict::holds),
                       counted(answer.verdicts.size(), "expectation"),
                       seeds > 1 ? fmt::format(" with all of {} seeds", seeds) : "");
  }
  if (seeds == 1) return "";
  if (good_seeds == seeds) return fmt::format(" Room is tight, but the pods fit with all of {} seeds.", seeds);
  return fmt::format(" That is luck: the pods fit with only {} of {} seeds.", good_seeds, seeds);
}

void add_notes_of_kind(Page& page, const std::string& heading, Section::Rank rank, const Answer& answer,
                       kube::Note::Kind kind, Layout layout) {
  struct Group {
    const kube::Note* first;
    std::size_t count;
  };
  std::vector<Group> groups;
  Grid all{{"Code", "Note"}};
  for (const kube::Note& note : answer.notes) {
    if (note.kind != kind) continue;
    all.rows.push_back({std::string(note.code), note.text});
    const auto group = std::ranges::find(groups, note.code, [](const Group& each) { return each.first->code; });
    if (group == groups.end()) {
      groups.push_back({&note, 1});
    } else {
      ++group->count;
    }
  }
  Section section{.heading = heading, .rank = rank};
  for (const auto& [first, count] : groups) {
    section.add_line(fmt::format("{}{} [{}]", first->text,
                                 count > 1 ? fmt::format("; and {} more like it", count - 1) : "", first->code));
  }
  const bool is_grouped = groups.size() < all.rows.size();
  if (!is_grouped || layout != Layout::wide) page.add(std::move(section));
  if (!is_grouped) return;
  Section in_full = grid_section(heading + ", in full", std::move(all));
  in_full.rank = Section::Rank::detail;
  page.add(std::move(in_full));
}

}  // namespace

void add_verdicts(Page& page, const Answer& answer) {
  page.is_good = answer.is_good();
  page.headline = (page.is_good ? "OK: " : "FAILED: ") + page.headline + verdicts_headline(answer);
  if (answer.fatal_warnings() > 0) {
    page.headline += fmt::format(" With --strict, it fails on {}.", counted(answer.fatal_warnings(), "warning"));
  }
  Section section = answer.has_expectations ? expectation_section(answer.verdicts) : luck_section(answer.verdicts);
  if (!section.blocks.empty()) page.sections.insert(page.sections.begin(), std::move(section));
}

void add_notes(Page& page, const Answer& answer, Layout layout) {
  using enum kube::Note::Kind;
  add_notes_of_kind(page, "Assumed", Section::Rank::fact, answer, assumption, layout);
  add_notes_of_kind(page, "Accepted", Section::Rank::fact, answer, accepted, layout);
  // A terminal has just shown them on standard error.
  if (layout != Layout::document && !answer.is_strict) return;
  add_notes_of_kind(page, "Warnings", answer.is_strict ? Section::Rank::failure : Section::Rank::fact, answer, warning,
                    layout);
}

std::vector<std::string> input_lines(const Answer& answer) {
  std::vector<std::string> lines{answer.command};
  if (answer.dump_time)
    lines.push_back(
        fmt::format("The dump is from {}, {}.", timestamp_text(*answer.dump_time), kube::age_text(*answer.dump_time)));
  return lines;
}

}  // namespace koord::sim
