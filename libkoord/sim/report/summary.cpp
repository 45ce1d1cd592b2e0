#include "sim/report/summary.hpp"

#include <fmt/core.h>

#include <cmath>
#include <unordered_map>

#include "base/table.hpp"
#include "base/text.hpp"
#include "sim/report/tally.hpp"

namespace koord::sim {
namespace {

constexpr std::size_t longest_list = 12;

void print_heading(Output& out, std::string_view text) { out.print("\n{}\n", paint(out, Colour::bold, text)); }

void print_remainder(Output& out, std::size_t total, std::string_view what) {
  if (total > longest_list) out.print("  ... and {} more {}: see -o wide\n", total - longest_list, what);
}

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

void print_message(Output& out, std::string message) {
  // What DynamicResources' PostFilter adds says nothing about the pod.
  for (const std::string_view chatter : {"no new claims to deallocate, ", "still not schedulable, "}) {
    if (const std::size_t at = message.find(chatter); at != std::string::npos) message.erase(at, chatter.size());
  }
  if (message.ends_with(". not found")) message.resize(message.rfind(" not found"));
  const std::size_t preemption = message.find(" preemption: ");
  out.print("    {}\n", printable(message.substr(0, preemption)));
  if (preemption != std::string::npos) out.print("    {}\n", paint(out, Colour::dim, message.substr(preemption + 1)));
}

void print_placed(Output& out, const Scheduler& run) {
  struct Landing {
    std::string title;
    std::size_t pods = 0;
    std::set<std::string_view> nodes;
  };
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
  if (landings.empty()) return;
  if (landings.size() > longest_list) std::ranges::stable_sort(landings, std::greater(), &Landing::pods);
  Table table;
  for (const Landing& landing : std::span(landings).first(std::min(landings.size(), longest_list))) {
    const std::vector<std::string> nodes(landing.nodes.begin(), landing.nodes.end());
    table.add({landing.title, counted(landing.pods, "pod"), some_of(nodes)});
  }
  print_heading(out, "Placed");
  table.write(out, "  ");
  print_remainder(out, landings.size(), "workloads");
}

void print_every_pod(Output& out, const Scheduler& run) {
  if (run.outcomes().empty()) return;
  const Catalog& catalog = run.catalog();
  Table table({"NAMESPACE", "NAME", "PRIORITY", "NODE", "MESSAGE"});
  for (const Outcome& outcome : run.outcomes()) {
    const kube::Meta& meta = catalog.pod(outcome.pod).meta;
    const Table::Cell node =
        outcome.node != no_node ? catalog.node_name(outcome.node) : Table::Cell("<none>", Colour::red);
    table.add({meta.space, meta.name, std::to_string(catalog.class_of(outcome.pod).priority), node, outcome.message});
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

void print_headline(Output& out, const Scheduler& run) {
  out.print("{}\n", paint(out, Tally(run).is_good() ? Colour::green : Colour::red, headline_of(run)));
}

}  // namespace

std::string some_of(std::span<const std::string> names, std::size_t shown) {
  if (names.size() <= shown + 1) return join(names, ", ");
  return fmt::format("{} and {} more", join(names.first(shown), ", "), names.size() - shown);
}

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

void print_unplaced(Output& out, const Scheduler& run) {
  const std::vector<FailureGroup> groups = group_failures(run);
  if (groups.empty()) return;
  print_heading(out, "Not placed");
  for (const FailureGroup& group : std::span(groups).first(std::min(groups.size(), longest_list))) {
    std::vector<std::string> names;
    for (const Outcome* outcome : group.pods) names.push_back(run.catalog().pod(outcome->pod).meta.key());
    const std::string& message = group.pods.front()->message;
    const bool are_equal = std::ranges::all_of(group.pods, [&](const Outcome* one) { return one->message == message; });
    out.print("  {}{}\n", paint(out, Colour::red, some_of(names)),
              are_equal ? "" : " (the counts are the first pod's)");
    print_message(out, message);
  }
  print_remainder(out, groups.size(), "groups");
}

void print_evictions(Output& out, const Scheduler& run, bool all) {
  const std::vector<Eviction>& evictions = run.world().evictions();
  if (evictions.empty()) return;
  const Catalog& catalog = run.catalog();
  Table table;
  for (const Eviction& eviction :
       std::span(evictions).first(std::min(evictions.size(), all ? SIZE_MAX : longest_list))) {
    table.add({{catalog.pod(eviction.victim).meta.key(), Colour::yellow},
               "from " + catalog.node_name(eviction.node),
               "for " + catalog.pod(eviction.preemptor).meta.key()});
  }
  print_heading(out, "Evicted");
  table.write(out, "  ");
  if (!all) print_remainder(out, evictions.size(), "pods");
}

void print_utilisation(Output& out, const Cluster& cluster) {
  if (cluster.node_count() == 0) return;
  constexpr int width = 24;
  Table table;
  for (const Utilisation& resource : utilisation_of(cluster)) {
    const long filled = std::lround(std::min(1.0, resource.share()) * width);
    std::string bar;
    for (long at = 0; at < width; ++at) bar += at < filled ? "█" : "░";
    const Colour colour = resource.share() >= 0.9    ? Colour::red
                          : resource.share() >= 0.75 ? Colour::yellow
                                                     : Colour::green;
    table.add({std::string(resource.name),
               {bar, colour},
               fmt::format("{:3.0f}%", resource.share() * 100),
               kube::amount_text(resource.name, resource.requested) + " of " +
                   kube::amount_text(resource.name, resource.allocatable)});
  }
  print_heading(out, "Requested");
  table.write(out, "  ");
}

void print_assumptions(Output& out, const Scheduler& run, bool all) {
  const std::vector<std::string_view> assumptions = assumptions_of(run);
  if (assumptions.empty()) return;
  print_heading(out, "Assumed");
  for (const std::string_view text :
       std::span(assumptions).first(std::min(assumptions.size(), all ? SIZE_MAX : longest_list))) {
    out.print("  {}\n", printable(text));
  }
  if (!all) print_remainder(out, assumptions.size(), "assumptions");
}

void print_summary(Output& out, const Scheduler& run) {
  print_headline(out, run);
  print_placed(out, run);
  print_evictions(out, run);
  print_unplaced(out, run);
  print_utilisation(out, run.cluster());
  print_assumptions(out, run);
}

void print_wide(Output& out, const Scheduler& run) {
  print_headline(out, run);
  print_every_pod(out, run);
  print_every_node(out, run.cluster());
  print_evictions(out, run, true);
  print_utilisation(out, run.cluster());
  print_assumptions(out, run, true);
}

}  // namespace koord::sim
