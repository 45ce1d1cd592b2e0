#include "kube/pools/pool_labels.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "doc/writer.hpp"
#include "kube/controllers/node_templates.hpp"

namespace koord::kube {
namespace {

struct FoundPool {
  std::string name;
  std::vector<std::string> requirements;
  std::vector<const Node*> nodes;
};

/// An autoscaler takes all the nodes of a group to be alike.
std::vector<FoundPool> split_by(std::string_view key, std::vector<FoundPool> pools) {
  std::vector<FoundPool> parts;
  for (FoundPool& pool : pools) {
    std::map<std::optional<std::string>, std::vector<const Node*>> by_value;
    for (const Node* node : pool.nodes) {
      const std::string* value = node->meta.labels.find(key);
      by_value[value != nullptr ? std::optional(*value) : std::nullopt].push_back(node);
    }
    if (by_value.size() == 1) {
      parts.push_back(std::move(pool));
      continue;
    }
    for (auto& [value, nodes] : by_value) {
      FoundPool part{value && !value->empty() ? pool.name + "-" + *value : pool.name, pool.requirements,
                     std::move(nodes)};
      part.requirements.push_back(value ? fmt::format("{}={}", key, *value) : fmt::format("!{}", key));
      parts.push_back(std::move(part));
    }
  }
  return parts;
}

/// A pool's name is a label's value, and no two are the same.
void make_names_valid(std::vector<FoundPool>& pools) {
  constexpr std::size_t longest = 56;
  std::set<std::string> taken;
  for (FoundPool& pool : pools) {
    std::string stem = pool.name.substr(0, longest);
    while (!stem.empty() && !is_label_value(stem)) stem.pop_back();
    if (stem.empty()) stem = "pool";
    pool.name = stem;
    for (int number = 2; !taken.insert(pool.name).second; ++number) pool.name = fmt::format("{}-{}", stem, number);
  }
}

std::vector<FoundPool> pools_by_label(const Inventory& inventory, std::span<const std::string_view> keys,
                                      Notes& notes) {
  // By the position of the key, and the value.
  std::map<std::pair<std::size_t, std::string>, std::vector<const Node*>> groups;
  std::vector<std::string> others;
  for (const Node& node : inventory.nodes) {
    const auto key = std::ranges::find_if(keys, [&](std::string_view one) { return !node.meta.labels[one].empty(); });
    if (key == keys.end()) {
      others.push_back(node.meta.name);
    } else {
      groups[{key - keys.begin(), std::string(node.meta.labels[*key])}].push_back(&node);
    }
  }
  if (!others.empty())
    notes.warn("node-in-no-pool", "these nodes have no label that names a pool, and are in none: " + some_of(others));
  std::vector<FoundPool> pools;
  for (auto& [label, nodes] : groups) {
    const auto& [position, value] = label;
    FoundPool pool{value, {fmt::format("{}={}", keys[position], value)}, std::move(nodes)};
    for (const std::string_view earlier : keys.first(position)) {
      const auto would_be_taken_too = [&](const Node& node) {
        return node.meta.labels[keys[position]] == pool.name && !node.meta.labels[earlier].empty();
      };
      if (std::ranges::any_of(inventory.nodes, would_be_taken_too))
        pool.requirements.push_back(fmt::format("!{}", earlier));
    }
    pools.push_back(std::move(pool));
  }
  return pools;
}

}  // namespace

void write_pools_of(Output& out, const Inventory& inventory, std::string_view own_label, Notes& notes) {
  if (inventory.nodes.empty()) throw Error::bad_input("the input has no Node", {}, "give a dump of a cluster with -f");
  const std::span<const std::string_view> keys =
      own_label.empty() ? std::span<const std::string_view>(pool_labels) : std::span(&own_label, 1);
  std::vector<FoundPool> pools =
      split_by(zone_label, split_by(instance_type_label, pools_by_label(inventory, keys, notes)));
  if (pools.empty() && !own_label.empty()) throw Error::bad_input("no node has that label", {.field = "--by"});
  if (pools.empty()) {
    throw Error::bad_input("no node has a label by which EKS, GKE, AKS, Karpenter or kOps names a pool", {},
                           "name the label with --by LABEL");
  }
  make_names_valid(pools);

  out.write(
      "# Nodes do not show a pool's limits or its price. Set min and max, and give the price for a node and an hour.\n"
      "# A new node is a copy of one that the pool has. See man 5 koordctl-pools.\n");
  const auto is_karpenters = [](const Node& node) { return node.meta.labels.find(karpenter_pool_label) != nullptr; };
  if (std::ranges::any_of(inventory.nodes, is_karpenters))
    out.write("# Karpenter's own choice of machines is not modelled: each type that it has chosen is a pool here.\n");
  const std::unique_ptr<doc::Writer> writer = doc::yaml_writer(out);
  writer->begin_object().member("apiVersion", doc::api_version).member("kind", "NodePools");
  writer->member("expander", "least-waste").member("balance", false).key("pools").begin_array();
  for (const FoundPool& pool : pools) {
    writer->begin_object().member("name", pool.name).member("selector", join(pool.requirements, ","));
    writer->member("min", 0).member("max", std::max<std::size_t>(10, 2 * pool.nodes.size()));
    writer->key("price").null().end();
  }
  writer->end().end();
}

}  // namespace koord::kube
