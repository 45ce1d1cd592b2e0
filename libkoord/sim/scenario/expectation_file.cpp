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

double decode_percentage(const doc::Field& field) {
  const std::string_view text = field.type() == doc::Type::string ? trim(field.string()) : "";
  const std::optional<double> percent =
      text.ends_with('%') ? parse_real(trim(text.substr(0, text.size() - 1))) : std::nullopt;
  if (!percent || *percent < 0 || *percent > 100) field.fail("must be a percentage from 0% to 100%, such as 80%");
  return *percent;
}

Duration decode_wait(const doc::Field& field) {
  const std::optional<Duration> wait =
      field.type() == doc::Type::string ? parse_duration(trim(field.string())) : std::nullopt;
  if (!wait || *wait < Duration::zero()) field.fail("must be a duration such as 0s, 10m or 1h30m");
  return *wait;
}

void refuse_outside_its_span(const doc::Field& field, Expectation::Kind kind, Expectation::Span span) {
  using enum Expectation::Kind;
  if (span == Expectation::Span::run) {
    if (kind == max_wait) field.fail("needs a replay, as no pod waits in this run");
  } else if (kind != all_placed && kind != min_placed && kind != no_victims && kind != max_wait) {
    field.fail("is about one moment, and so cannot judge a replay", "use allPlaced, minPlaced, noVictims or maxWait");
  }
}

/// Returns the property in words.
std::string decode_shares(const doc::Field& entry, const doc::Field& field, Expectation& expectation) {
  if (field.type() == doc::Type::object) {
    for (const doc::Field member : field.members())
      expectation.most_requested.emplace_back(member.key(), decode_percentage(member));
    if (expectation.most_requested.empty()) field.fail("names no resource", "write it like {cpu: 80%}");
  } else {
    expectation.most_requested = {{"cpu", decode_percentage(field)}, {"memory", decode_percentage(field)}};
  }
  std::vector<std::string> shares;
  for (const auto& [resource, percent] : expectation.most_requested)
    shares.push_back(fmt::format("{:g}% of {}", percent, resource));
  std::string words = "request at most " + join(shares, " and ");
  if (entry["nodes"]) {
    expectation.nodes = decode_any_selector(entry["nodes"]);
    words += " on " + expectation.nodes.text();
  }
  expectation.topology_key = entry["topologyKey"].text();
  return expectation.topology_key.empty() ? words : words + " in each " + expectation.topology_key;
}

/// "NAME" needs the entry's namespace or a default one, and "[KIND/]NAMESPACE/NAME" must agree with it.
void decode_workload(const doc::Field& field, std::string_view default_ns, Expectation& expectation) {
  const std::vector<std::string_view> parts = split(trim(field.string()), "/");
  if (parts.size() == 1 && expectation.ns.empty()) expectation.ns = default_ns;
  if (parts.size() > 3 || std::ranges::count(parts, "") > 0 || (parts.size() == 1 && expectation.ns.empty()))
    field.fail("must be NAMESPACE/NAME or KIND/NAMESPACE/NAME");
  expectation.workload = parts.back();
  if (parts.size() == 3) expectation.workload_kind = parts.front();
  if (parts.size() == 1) return;
  const std::string_view ns = parts[parts.size() - 2];
  if (!expectation.ns.empty() && expectation.ns != ns) field.fail("is in another namespace than the entry names");
  expectation.ns = ns;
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
    case min_ready:
      expectation.limit = field.integer_in(1, INT32_MAX);
      return fmt::format("at least {} ready throughout", expectation.limit);
    case max_requested: return decode_shares(entry, field, expectation);
    case min_placed:
      expectation.least_percent = decode_percentage(field);
      return fmt::format("at least {:g}% placed", expectation.least_percent);
    case max_wait:
      expectation.longest_wait = decode_wait(field);
      return "a wait of at most " + duration_text(expectation.longest_wait);
    case max_nodes: break;
  }
  expectation.limit = field.integer_in(0, INT32_MAX);
  return "on at most " + counted(expectation.limit, "node");
}

void decode_entry(const doc::Field& entry, std::string_view default_ns, Expectation::Span span,
                  std::vector<Expectation>& all) {
  if (entry["true"]) entry["true"].fail("YAML reads the key \"on\" as true", "use onlyOn");
  std::vector<std::string_view> keys{"name", "namespace", "pods", "workload", "nodes", "topologyKey", "allowNoNodes"};
  keys.insert(keys.end(), std::begin(Expectation::keys), std::end(Expectation::keys));
  entry.allow_only(keys);
  for (const doc::Field member : entry.members()) {
    const bool is_blank = member.type() == doc::Type::string && trim(member.string()).empty();
    if (!member || is_blank) member.fail("has no value", "give it one, or leave it out");
  }
  if (entry["topologyKey"] && !entry["maxSkew"] && !entry["maxRequested"])
    entry["topologyKey"].fail("means nothing without maxSkew or maxRequested");
  if (entry["nodes"] && !entry["maxRequested"]) entry["nodes"].fail("means nothing without maxRequested");
  if (entry["allowNoNodes"] && !entry["neverOn"] && !entry["onlyOn"])
    entry["allowNoNodes"].fail("means nothing without neverOn or onlyOn");
  Expectation common{.ns = entry["namespace"].text(), .allows_no_nodes = entry["allowNoNodes"].boolean(false)};
  if (entry["pods"]) common.pods = decode_any_selector(entry["pods"]);
  std::string subject = common.pods ? "pods with " + common.pods->text() : "pods";
  if (entry["workload"]) {
    decode_workload(entry["workload"], default_ns, common);
    subject += fmt::format(" of {}/{}", common.ns, common.workload);
  } else if (!common.ns.empty()) {
    subject += " in " + common.ns;
  }

  const std::size_t before = all.size();
  for (int kind = 0; kind < std::ssize(Expectation::keys); ++kind) {
    const doc::Field field = entry[Expectation::keys[kind]];
    if (!field) continue;
    Expectation& expectation = all.emplace_back(common);
    expectation.kind = Expectation::Kind{kind};
    refuse_outside_its_span(field, expectation.kind, span);
    expectation.title =
        fmt::format("{}: {}", entry["name"].string(subject), decode_property(entry, field, expectation));
  }
  if (all.size() == before) entry.fail("expects nothing", "add one of " + join(Expectation::keys, ", "));
}

}  // namespace

std::vector<Expectation> Expectation::decode_all(const doc::Field& root, std::string_view ns, Span span) {
  root.allow_only({"apiVersion", "kind", "expect"});
  root["apiVersion"].choice({doc::api_version}, 0);
  root["kind"].choice({"Expectations"}, 0);
  if (root["expect"].items().empty()) root["expect"].fail("must list at least one expectation");
  std::vector<Expectation> all;
  for (const doc::Field entry : root["expect"].items()) decode_entry(entry, ns, span, all);
  return all;
}

}  // namespace koord::sim
