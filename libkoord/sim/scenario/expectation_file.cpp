#include <fmt/core.h>

#include "base/text.hpp"
#include "doc/writer.hpp"
#include "sim/scenario/expectation.hpp"

namespace koord::sim {
namespace {

/// kubectl's syntax, a map of labels, or matchLabels and matchExpressions.
kube::LabelSelector decode_any_selector(const doc::Field& field) {
  if (field.type() == doc::Type::object) {
    const bool is_whole = field["matchLabels"] || field["matchExpressions"];
    return is_whole ? kube::LabelSelector::decode(field) : kube::LabelSelector::of(kube::Labels::decode(field));
  }
  try {
    return kube::LabelSelector::parse(field.string());
  } catch (const Error& error) {
    throw error.within(field.place());
  }
}

/// Returns the property in words.
std::string decode_property(const doc::Field& entry, const doc::Field& field, Expectation& expectation) {
  using enum Expectation::Kind;
  switch (expectation.kind) {
    case all_placed:
    case no_victims:
      if (!field.boolean()) field.fail("can only be true", "leave it out to expect nothing");
      return expectation.kind == all_placed ? "all placed" : "none evicted";
    case only_on:
    case never_on:
      expectation.nodes = decode_any_selector(field);
      if (expectation.nodes.matches_everything()) field.fail("is empty, which would select every node");
      return fmt::format("{} on {}", expectation.kind == only_on ? "only" : "never", expectation.nodes.text());
    case max_skew:
      expectation.limit = field.integer_in(0, INT32_MAX);
      expectation.topology_key = entry["topologyKey"].string();
      return fmt::format("a skew of at most {} over {}", expectation.limit, expectation.topology_key);
    case max_nodes: break;
  }
  expectation.limit = field.integer_in(0, INT32_MAX);
  return "on at most " + counted(expectation.limit, "node");
}

void decode_entry(const doc::Field& entry, std::vector<Expectation>& all) {
  if (entry["true"]) entry["true"].fail("YAML reads the key \"on\" as true", "use onlyOn");
  std::vector<std::string_view> keys{"name", "namespace", "pods", "topologyKey", "allowNoNodes"};
  keys.insert(keys.end(), std::begin(Expectation::keys), std::end(Expectation::keys));
  entry.allow_only(keys);
  for (const doc::Field member : entry.members()) {
    const bool is_blank = member.type() == doc::Type::string && trim(member.string()).empty();
    if (!member || is_blank) member.fail("has no value", "give it one, or leave it out");
  }
  if (entry["topologyKey"] && !entry["maxSkew"]) entry["topologyKey"].fail("means nothing without maxSkew");
  if (entry["allowNoNodes"] && !entry["neverOn"] && !entry["onlyOn"])
    entry["allowNoNodes"].fail("means nothing without neverOn or onlyOn");
  Expectation common{.ns = entry["namespace"].text(), .allows_no_nodes = entry["allowNoNodes"].boolean(false)};
  if (entry["pods"]) common.pods = decode_any_selector(entry["pods"]);
  std::string subject = common.pods ? "pods with " + common.pods->text() : "pods";
  if (!common.ns.empty()) subject += " in " + common.ns;

  const std::size_t before = all.size();
  for (int kind = 0; kind < std::ssize(Expectation::keys); ++kind) {
    const doc::Field field = entry[Expectation::keys[kind]];
    if (!field) continue;
    Expectation& expectation = all.emplace_back(common);
    expectation.kind = Expectation::Kind{kind};
    expectation.title =
        fmt::format("{}: {}", entry["name"].string(subject), decode_property(entry, field, expectation));
  }
  if (all.size() == before)
    entry.fail("expects nothing", "add allPlaced, noVictims, onlyOn, neverOn, maxSkew or maxNodes");
}

}  // namespace

std::vector<Expectation> Expectation::decode_all(const doc::Field& root) {
  root.allow_only({"apiVersion", "kind", "expect"});
  root["apiVersion"].choice({doc::api_version}, 0);
  root["kind"].choice({"Expectations"}, 0);
  if (root["expect"].items().empty()) root["expect"].fail("must list at least one expectation");
  std::vector<Expectation> all;
  for (const doc::Field entry : root["expect"].items()) decode_entry(entry, all);
  return all;
}

}  // namespace koord::sim
