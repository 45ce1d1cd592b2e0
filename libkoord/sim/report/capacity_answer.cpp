#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/report/answer.hpp"
#include "sim/report/result.hpp"
#include "sim/report/run_page.hpp"
#include "sim/report/tally.hpp"

namespace koord::sim {

Page page_of(const Copies& copies) {
  Scheduler& run = copies.last.experiment->run;
  Page page{copies.count == 1 ? fmt::format("1 more copy of {} fits.", copies.title)
                              : fmt::format("{} more copies of {} fit.", copies.count, copies.title),
            copies.count > 0};
  add_scenario_sections(page, *copies.last.experiment);
  if (copies.left_pending > 0) {
    page.add({.lines = {{fmt::format("The input itself leaves {} without a node.", counted(copies.left_pending, "pod")),
                         Colour::yellow}}});
  }
  Section nodes{.heading = "Where they go", .columns = {"Node", "Copies"}};
  std::vector<std::pair<std::string_view, std::size_t>> ranked(copies.by_node.begin(), copies.by_node.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  for (const auto& [name, count] : ranked) nodes.rows.push_back({std::string(name), std::to_string(count)});
  page.add(std::move(nodes));
  Section limit = remedy_section(copies.next->pod, run, "What stops the next");
  limit.lines.emplace_back(copies.next->message);
  page.add(std::move(limit));
  page.add(utilisation_section(run.cluster()));
  add_note_sections(page, assumptions_of(run), warnings_of(run));
  return page;
}

void write_answer(doc::Writer& out, const Copies& copies) {
  Scheduler& run = copies.last.experiment->run;
  out.member("of", copies.title).member("copies", copies.count).key("nodes").begin_object();
  for (const auto& [name, count] : copies.by_node) out.member(name, count);
  out.end()
      .key("next")
      .begin_object()
      .member("reason", reason_of(copies.next->fate))
      .member("message", copies.next->message);
  write_remedies(out, copies.next->pod, run);
  out.end().member("leftPending", copies.left_pending);
  if (const std::optional<Loss>& loss = copies.last.experiment->loss) {
    write_loss(out.key("drain").begin_object(), *loss, run.catalog());
    out.end();
  }
  write_resources(out, run.cluster());
  write_notes(out, assumptions_of(run), warnings_of(run));
}

Page opening_of(const NewNodes& nodes) {
  if (nodes.names.empty()) {
    return {nodes.is_enough() ? "Everything fits with no new node." : "No number of such nodes helps.",
            nodes.is_enough()};
  }
  const std::string added = counted(nodes.names.size(), "new node");
  Page page{nodes.is_enough() ? fmt::format("Everything fits with {}.", added)
                              : fmt::format("Not everything fits, and more than {} would not help.", added),
            nodes.is_enough()};
  page.add({.lines = {fmt::format("{}, with {}", some_of(nodes.names), counted(nodes.daemon_pods, "DaemonSet pod")),
                      fmt::format("With none, there is no room for {}.", counted(nodes.short_before, "pod"))}});
  return page;
}

Page page_of(const NewNodes& nodes) {
  Page page = opening_of(nodes);
  for (Section& section : page_of(*nodes.last.experiment, {}).sections) page.add(std::move(section));
  return page;
}

void write_answer(doc::Writer& out, const NewNodes& nodes) {
  out.member("newNodes", nodes.names.size())
      .array_member("newNodeNames", nodes.names)
      .member("everythingFits", nodes.is_enough());
  write_answer(out, *nodes.last.experiment, {});
}

}  // namespace koord::sim
