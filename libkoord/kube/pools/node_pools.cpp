#include "kube/pools/node_pools.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "doc/writer.hpp"
#include "kube/api/fields.hpp"
#include "kube/pools/pool_template.hpp"

namespace koord::kube {
namespace {

constexpr std::size_t most_pools = 500;
/// It marks the new nodes of a pool that has no selector.
constexpr std::string_view own_pool_label = "koordctl.koordinator.sh/pool";

LabelSelector decode_pool_selector(const doc::Field& entry, std::string_view name) {
  const doc::Field field = entry["selector"];
  if (!field && !entry["template"]) entry.fail("needs a selector or a template");
  if (!field) return LabelSelector::parse(fmt::format("{}={}", own_pool_label, name));
  if (trim(field.string()).empty()) field.fail("is empty", "name the pool's nodes as for kubectl -l, as in pool=small");
  try {
    return LabelSelector::parse(field.string());
  } catch (const Error& error) {
    throw error.within(field.place());
  }
}

/// A new node has to belong to its pool.
void label_as_member(NodePool& pool, const doc::Field& entry) {
  if (!pool.written_template) return;
  Labels& labels = pool.written_template->node.meta.labels;
  for (const Requirement& requirement : pool.selector.requirements) {
    if (requirement.op == Requirement::Operator::in && labels.find(requirement.key) == nullptr)
      labels.set(requirement.key, requirement.values.front());
    if (!requirement.accepts(labels.find(requirement.key)))
      entry["template"].fail(fmt::format("its label {} does not match the pool's selector", requirement.key));
  }
}

std::string decode_label_value(const doc::Field& field) {
  if (field.string().empty()) field.fail("is empty");
  check_name(field, field.string(), NameRule::label_value);
  return field.text();
}

Duration decode_timer(const doc::Field& field, Duration fallback) {
  if (!field) return fallback;
  const std::optional<Duration> time = parse_duration(field.value().text());
  if (!time || *time < Duration::zero() || *time > std::chrono::hours(24 * 365))
    field.fail("must be a duration such as 90s or 10m, of at most 8760h");
  return *time;
}

NodePool decode_pool(const doc::Field& entry, Notes& notes) {
  entry.allow_only({"name", "selector", "min", "max", "price", "priority", "zones", "template", "startupDelay"});
  NodePool pool{.name = decode_label_value(entry["name"]), .place = entry.place()};
  pool.selector = decode_pool_selector(entry, pool.name);
  pool.min = entry["min"].integer_in(0, most_nodes_in_a_pool, 0);
  // A provider may allow a group more nodes than a cluster can have.
  pool.max = std::min<std::size_t>(entry["max"].integer_in(0, INT32_MAX, INT32_MAX), most_nodes_in_a_pool);
  if (pool.min > pool.max) entry["min"].fail("is larger than max");
  if (const doc::Field price = entry["price"]) {
    pool.price = price.real();
    if (!(*pool.price >= 0 && *pool.price <= 1e8)) price.fail("must be from 0 to 100000000, for a node and an hour");
  }
  pool.startup_delay = decode_timer(entry["startupDelay"], pool.startup_delay);
  if (const doc::Field priority = entry["priority"]) pool.priority = priority.integer();
  if (const doc::Field written = entry["template"])
    pool.written_template = decode_pool_template(written, pool.node_prefix(), notes);
  return pool;
}

/// One pool, or one for each of its zones.
std::vector<NodePool> decode_pools_of(const doc::Field& entry, Notes& notes) {
  const NodePool whole = decode_pool(entry, notes);
  if (entry["zones"] && entry["zones"].items().empty()) entry["zones"].fail("is empty");
  if (entry["zones"].items().size() > most_pools)
    entry["zones"].fail(fmt::format("has more than {} zones", most_pools));
  std::vector<NodePool> pools;
  for (const doc::Field field : entry["zones"].items()) {
    const std::string zone = decode_label_value(field);
    NodePool& pool = pools.emplace_back(whole);
    pool.name += "-" + zone;
    pool.selector.requirements.push_back({.key = std::string(zone_label), .values = {zone}});
    if (pool.written_template) pool.written_template->node.meta.labels.set(zone_label, zone);
  }
  if (pools.empty()) pools.push_back(whole);
  for (NodePool& pool : pools) label_as_member(pool, entry);
  return pools;
}

/// A list, or names with commas between them, as the flag has it.
std::vector<Expander> decode_expanders(const doc::Field& field) {
  const std::vector<std::string> texts = field.type() == doc::Type::array ? field.strings() : std::vector{field.text()};
  std::vector<Expander> expanders;
  for (const std::string& text : texts) {
    for (const std::string_view word : split(text, ",")) {
      const auto* known = std::ranges::find(expander_names, trim(word));
      if (known == std::end(expander_names))
        field.fail("must name only " + join(expander_names, ", "), did_you_mean(trim(word), expander_names));
      expanders.push_back(static_cast<Expander>(known - expander_names));
    }
  }
  if (expanders.empty()) field.fail("is empty");
  return expanders;
}

ScaleDownRules decode_scale_down(const doc::Field& field) {
  field.allow_only({"utilizationThreshold", "gpuUtilizationThreshold", "ignoreDaemonSetsUtilization",
                    "ignoreMirrorPodsUtilization", "skipNodesWithLocalStorage", "skipNodesWithSystemPods",
                    "skipNodesWithCustomControllerPods", "unneededTime", "delayAfterAdd"});
  const auto share = [&](std::string_view key, double fallback) {
    const double value = field[key].real(fallback);
    if (!(value >= 0 && value <= 1)) field[key].fail("must be from 0 to 1");
    return value;
  };
  const ScaleDownRules usual;
  return {share("utilizationThreshold", usual.utilization_threshold),
          share("gpuUtilizationThreshold", usual.gpu_utilization_threshold),
          field["ignoreDaemonSetsUtilization"].boolean(usual.ignores_daemon_sets),
          field["ignoreMirrorPodsUtilization"].boolean(usual.ignores_mirror_pods),
          field["skipNodesWithLocalStorage"].boolean(usual.skips_local_storage),
          field["skipNodesWithSystemPods"].boolean(usual.skips_system_pods),
          field["skipNodesWithCustomControllerPods"].boolean(usual.skips_custom_controllers),
          decode_timer(field["unneededTime"], usual.unneeded_time),
          decode_timer(field["delayAfterAdd"], usual.delay_after_add)};
}

void check_expanders_have_figures(const NodePools& file, const doc::Field& expander) {
  const auto uses = [&](Expander kind) { return std::ranges::count(file.expanders, kind) > 0; };
  for (const NodePool& pool : file.pools) {
    if (uses(Expander::price) && !pool.price)
      throw Error::bad_input("needs a price for the price expander", pool.place);
  }
  const bool has_priorities =
      std::ranges::any_of(file.pools, [](const NodePool& pool) { return pool.priority.has_value(); });
  if (uses(Expander::priority) && !has_priorities) expander.fail("is priority, and no pool has a priority");
}

}  // namespace

std::string NodePool::node_prefix() const {
  std::string prefix = ascii_lower_case(name);
  std::ranges::replace(prefix, '_', '-');
  return prefix;
}

NodePools NodePools::decode(const doc::Field& root, const Notes& accepting) {
  root["kind"].choice({"NodePools"}, 0);
  root["apiVersion"].choice({doc::api_version}, 0);
  root.allow_only({"apiVersion", "kind", "pools", "expander", "balance", "maxNodesTotal",
                   "expendablePodsPriorityCutoff", "scaleDown", "scanInterval"});
  NodePools file{.notes = accepting.with_same_acceptance()};
  if (root["pools"].items().empty()) root["pools"].fail("must list at least one pool");
  std::set<std::string> names;
  for (const doc::Field entry : root["pools"].items()) {
    for (NodePool& pool : decode_pools_of(entry, file.notes)) {
      if (!names.insert(pool.name).second) entry["name"].fail("is the name of an earlier pool");
      file.pools.push_back(std::move(pool));
    }
    if (file.pools.size() > most_pools)
      entry.fail(fmt::format("takes the file past the limit of {} pools", most_pools));
  }
  if (root["expander"]) file.expanders = decode_expanders(root["expander"]);
  check_expanders_have_figures(file, root["expander"]);
  file.balances = root["balance"].boolean(false);
  // As with the flag, 0 is no limit.
  if (const std::int64_t total = root["maxNodesTotal"].integer_in(0, INT32_MAX, 0); total > 0)
    file.max_nodes_total = total;
  file.expendable_below = root["expendablePodsPriorityCutoff"].integer_in(INT32_MIN, INT32_MAX, file.expendable_below);
  file.scale_down = decode_scale_down(root["scaleDown"]);
  file.scan_interval = decode_timer(root["scanInterval"], file.scan_interval);
  if (file.scan_interval < std::chrono::seconds(1)) root["scanInterval"].fail("must be at least 1s");
  return file;
}

std::optional<std::size_t> NodePools::pool_of(const Node& node) const {
  std::optional<std::size_t> found;
  for (std::size_t at = 0; at < pools.size(); ++at) {
    if (!pools[at].selector.matches(node.meta.labels)) continue;
    if (found) {
      throw Error::bad_input(fmt::format("selects node {}, as pool {} does", node.meta.name, pools[*found].name),
                             pools[at].place, "a node belongs to one pool");
    }
    found = at;
  }
  return found;
}

std::string NodePools::expander_text() const {
  std::vector<std::string_view> names;
  for (const Expander expander : expanders) names.push_back(expander_names[static_cast<int>(expander)]);
  return join(names, ",");
}

}  // namespace koord::kube
