#include "sim/report/summary.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "base/table.hpp"
#include "base/text.hpp"
#include "sim/report/explanation.hpp"
#include "sim/report/tally.hpp"
#include "sim/scenario/remedy.hpp"

namespace koord::sim {
namespace {

constexpr std::size_t longest_list = 12;

/// A message's reasons without their counts, which are what set its order.
std::string shape_of(std::string_view message) {
  message = message.substr(0, message.find(" preemption: 0/"));
  std::vector<std::string_view> parts;
  for (const std::string_view sentence : split(message, ". ")) {
    for (const std::string_view clause : split(sentence, ": ")) {
      for (const std::string_view part : split(clause, ", ")) {
        parts.push_back(part.substr(std::min(part.size(), part.find_first_not_of("0123456789/ "))));
      }
    }
  }
  std::ranges::sort(parts);
  return join(parts, "\n");
}

void print_every_pod(Output& out, const Scheduler& run) {
  if (run.outcomes().empty()) return;
  const Catalog& catalog = run.catalog();
  Table table({"NAMESPACE", "NAME", "PRIORITY", "NODE", "MESSAGE"});
  for (const Outcome& outcome : run.outcomes()) {
    const kube::Meta& meta = catalog.pod(outcome.pod).meta;
    const Table::Cell node =
        outcome.node != no_node ? catalog.node_name(outcome.node) : Table::Cell("<none>", Colour::red);
    table.add({meta.ns, meta.name, std::to_string(catalog.class_of(outcome.pod).priority), node, outcome.message});
  }
  out.write('\n');
  table.write(out);
}

void print_every_node(Output& out, const Cluster& cluster) {
  const Catalog& catalog = cluster.catalog();
  const std::vector<Utilisation> resources = utilisation_of(cluster);
  std::vector<std::string> headings{"NODE", "ZONE"};
  for (const Utilisation& resource : resources) headings.emplace_back(resource.name);
  Table table(headings);
  for (const NodeId node : catalog.nodes_by_name()) {
    if (!cluster.nodes().test(node)) continue;
    std::vector<Table::Cell> row{catalog.node_name(node),
                                 std::string(catalog.node(node).meta.labels[kube::zone_label])};
    for (const Utilisation& resource : resources) {
      const std::int64_t whole = catalog.allocatable(resource.id).amount[node],
                         free = cluster.usage(resource.id).free[node];
      row.emplace_back(kube::amount_text(resource.name, whole - free) + "/" + kube::amount_text(resource.name, whole),
                       free < 0 ? Colour::red : Colour::none);
    }
    table.add(std::move(row));
  }
  out.write('\n');
  table.write(out);
}

}  // namespace

std::string headline_of(const Scheduler& run) {
  const Tally tally(run);
  const std::string cluster = "a cluster of " + counted(run.cluster().node_count(), "node");
  if (tally.pending == 0) return fmt::format("No pod is pending in {}.", cluster);
  std::string text = fmt::format("Placed {} of {} in {}", tally.placed, counted(tally.pending, "pending pod"), cluster);
  if (tally.victims > 0) text += ", evicting " + counted(tally.victims, "pod");
  return text + ".";
}

std::vector<FailureGroup> group_failures(const Scheduler& run) {
  std::vector<FailureGroup> groups;
  std::unordered_map<std::string, std::size_t> positions;
  for (const Outcome& outcome : run.outcomes()) {
    if (outcome.fate == Outcome::Fate::placed) continue;
    const auto [at, is_new] = positions.try_emplace(shape_of(outcome.message), groups.size());
    if (is_new) groups.emplace_back();
    groups[at->second].pods.push_back(&outcome);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const FailureGroup& group) { return group.pods.size(); });
  return groups;
}

std::vector<Landing> group_landings(const Scheduler& run) {
  std::vector<Landing> landings;
  std::unordered_map<std::string, std::size_t> positions;
  for (const Outcome& outcome : run.outcomes()) {
    if (outcome.node == no_node) continue;
    std::string title = workload_title(run.catalog().pod(outcome.pod), run.catalog().inventory());
    const auto [at, is_new] = positions.try_emplace(title, landings.size());
    if (is_new) landings.push_back({std::move(title)});
    ++landings[at->second].pods;
    landings[at->second].nodes.insert(run.catalog().node_name(outcome.node));
  }
  if (landings.size() > longest_list) std::ranges::stable_sort(landings, std::greater(), &Landing::pods);
  return landings;
}

void print_unplaced(Output& out, Scheduler& run) {
  const std::vector<FailureGroup> groups = group_failures(run);
  if (groups.empty()) return;
  out.print("\n{}\n", paint(out, Colour::bold, "Not placed"));
  for (const FailureGroup& group : std::span(groups).first(std::min(groups.size(), longest_list))) {
    std::vector<std::string> names;
    for (const Outcome* outcome : group.pods) names.push_back(run.catalog().pod(outcome->pod).meta.key());
    const Outcome& first = *group.pods.front();
    const bool are_equal =
        std::ranges::all_of(group.pods, [&](const Outcome* one) { return one->message == first.message; });
    out.print("  {}{}\n", paint(out, Colour::red, some_of(names)),
              are_equal ? "" : " (the figures are the first pod's)");
    const std::string message = readable_message(first.message);
    const std::size_t preemption = message.find(" preemption: ");
    out.print("    {}\n", printable(message.substr(0, preemption)));
    if (preemption != std::string::npos) out.print("    {}\n", paint(out, Colour::dim, message.substr(preemption + 1)));
    for (const Remedy& remedy : remedies_for(first.pod, run, 1)) {
      out.print("    nearest is {}: {}\n", printable(run.catalog().node_name(remedy.node)), printable(remedy.text()));
    }
  }
  if (groups.size() > longest_list) out.print("  ... and {} more groups: see -o wide\n", groups.size() - longest_list);
}

void print_every_pod_and_node(Output& out, const Scheduler& run) {
  print_every_pod(out, run);
  print_every_node(out, run.cluster());
}

}  // namespace koord::sim
