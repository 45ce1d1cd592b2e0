#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "sim/report/answer.hpp"
#include "sim/report/result.hpp"
#include "sim/report/run_page.hpp"

namespace koord::sim {
namespace {

std::vector<std::string_view> viewed(const std::vector<std::string>& texts) { return {texts.begin(), texts.end()}; }

std::string diff_headline(const Comparison& comparison) {
  const std::string sides = fmt::format("From {} to {}", comparison.before, comparison.after);
  if (comparison.changes.empty()) return fmt::format("{}, none of {} changes.", sides, counted(comparison.pods, "pod"));
  constexpr std::string_view words[] = {
      "newly without a node", "evicted", "moved", "newly placed", "spared", "added", "removed"};
  std::vector<std::string> parts;
  for (int kind = 0; kind < std::ssize(words); ++kind) {
    const auto count = std::ranges::count(comparison.changes, PodChange::Kind{kind}, &PodChange::kind);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, words[kind]));
  }
  return fmt::format("{}, of {}: {}.", sides, counted(comparison.pods, "pod"), join(parts, ", "));
}

Section measure_section(const Comparison& comparison) {
  Section section{.heading = "The cluster", .columns = {"", "Before", "After", "Change"}, .may_be_cut = false};
  for (const Measure& measure : comparison.measures) {
    const bool are_whole = measure.before == std::floor(measure.before) && measure.after == std::floor(measure.after);
    const int decimals = measure.is_percent || !are_whole ? 1 : 0;
    const auto text = [&](double value) {
      return fmt::format("{:.{}f}{}", value, decimals, measure.is_percent ? "%" : "");
    };
    const bool differs = text(measure.before) != text(measure.after);
    section.rows.push_back(
        {measure.title,
         text(measure.before),
         text(measure.after),
         {differs ? fmt::format("{:+.{}f}", measure.after - measure.before, decimals) : "", Colour::bold}});
  }
  return section;
}

Section cause_section(const Comparison& comparison) {
  std::map<std::pair<bool, std::string_view>, std::size_t> counts;
  for (const PodChange& change : comparison.changes) {
    if (!change.plugin.empty()) ++counts[{change.is_knock_on, change.plugin}];
  }
  Section section{"Plugins responsible"};
  for (const auto& [cause, count] : counts) {
    section.rows.push_back({std::string(cause.second), counted(count, "pod"),
                            cause.first ? "set up alike, but other changes reach it" : ""});
  }
  return section;
}

}  // namespace

Page page_of(const Comparison& comparison) {
  Page page{diff_headline(comparison), comparison.changes.empty()};
  page.add(measure_section(comparison));
  page.add(cause_section(comparison));
  Section pods{.heading = "Pods", .columns = {"Pod", "Change", "From", "To", "Plugin", "Why"}};
  for (const PodChange& change : comparison.changes) {
    pods.rows.push_back({change.ns + "/" + change.name,
                         {std::string(change.kind_name()), change.is_harm() ? Colour::red : Colour::none},
                         change.from,
                         change.to,
                         change.plugin,
                         change.why});
  }
  page.add(std::move(pods));
  add_note_sections(page, viewed(comparison.assumptions), viewed(comparison.warnings));
  return page;
}

void write_answer(doc::Writer& out, const Comparison& comparison) {
  const auto put_or_null = [&](std::string_view key, const std::string& text) {
    text.empty() ? out.key(key).null() : out.member(key, text);
  };
  out.member("before", comparison.before).member("after", comparison.after).key("changes").begin_array();
  for (const PodChange& change : comparison.changes) {
    out.begin_object(true)
        .member("namespace", change.ns)
        .member("name", change.name)
        .member("workload", change.workload);
    out.member("change", change.kind_name());
    put_or_null("from", change.from);
    put_or_null("to", change.to);
    put_or_null("plugin", change.plugin);
    out.member("knockOn", change.is_knock_on).member("why", change.why).end();
  }
  out.end().key("measures").begin_object();
  for (const Measure& measure : comparison.measures) {
    const auto rounded = [](double value) { return std::round(value * 100) / 100; };
    out.key(measure.key)
        .begin_object(true)
        .member("before", rounded(measure.before))
        .member("after", rounded(measure.after))
        .end();
  }
  write_notes(out.end(), viewed(comparison.assumptions), viewed(comparison.warnings));
}

}  // namespace koord::sim
