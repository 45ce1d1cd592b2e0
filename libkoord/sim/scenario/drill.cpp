#include "sim/scenario/drill.hpp"

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "sim/cluster/node_index.hpp"

namespace koord::sim {
namespace {

[[noreturn]] void refuse_label(const std::string& label, const Catalog& catalog) {
  std::set<std::string_view> keys;
  for (const kube::Node& node : catalog.inventory().nodes) {
    for (const auto& [key, value] : node.meta.labels) keys.insert(key);
  }
  const auto longer = std::ranges::find_if(keys, [&](std::string_view key) { return key.ends_with("/" + label); });
  throw Error::bad_input(fmt::format("no node has the label {}", label), {.field = "--each"},
                         longer != keys.end() ? fmt::format("did you mean \"{}\"?", *longer)
                                              : did_you_mean(label, std::vector(keys.begin(), keys.end())));
}

void assess(const Scheduler& run, Damage& damage) {
  for (const Outcome& outcome : run.outcomes()) {
    if (outcome.fate != Outcome::Fate::placed) damage.stranded.push_back({outcome.pod, outcome.message});
  }
  for (const Eviction& eviction : run.world().evictions()) damage.victims.push_back(eviction.victim);
}

}  // namespace

Drill run_drill(const World& base, const Config& config, const RunOptions& options, const std::string& label) {
  const Catalog& catalog = base.catalog();
  const Topology& topology = catalog.derived<NodeIndex>().topology(label);
  std::vector<std::vector<NodeId>> groups;
  Drill drill{label};
  drill.unlabelled_nodes = base.cluster().node_count();
  for (DomainId domain = 0; domain < topology.domains.size(); ++domain) {
    std::vector<NodeId> nodes;
    std::ranges::copy_if(topology.domains[domain].nodes(), std::back_inserter(nodes),
                         [&](NodeId node) { return base.cluster().nodes().test(node); });
    if (nodes.empty()) continue;
    drill.unlabelled_nodes -= nodes.size();
    drill.damages.push_back({*topology.values[domain]});
    groups.push_back(std::move(nodes));
  }
  if (groups.empty()) refuse_label(label, catalog);

  std::mutex mutex;
  in_parallel(groups.size(), [&](std::size_t at) {
    Damage& damage = drill.damages[at];
    Scheduler run(base, config, options);
    damage.loss = lose_nodes(run.world(), groups[at]);
    run.schedule(damage.loss.displaced);
    assess(run, damage);
    const std::scoped_lock lock(mutex);
    for (const std::string_view text : run.world().notes().texts(kube::Note::Kind::assumption))
      drill.assumptions.emplace(text);
    for (const std::string_view text : run.world().notes().texts(kube::Note::Kind::warning))
      drill.warnings.emplace(text);
  });
  std::sort(drill.damages.begin(), drill.damages.end(), [](const Damage& left, const Damage& right) {
    const auto gravity = [](const Damage& of) {
      return std::tuple(of.harm(), of.loss.overdrafts.size(), of.loss.displaced.size());
    };
    return gravity(left) != gravity(right) ? gravity(left) > gravity(right) : left.value < right.value;
  });
  return drill;
}

}  // namespace koord::sim
