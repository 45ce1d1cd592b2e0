#include "sim/extender/replies.hpp"

#include <algorithm>

#include "kube/write/snapshot_trimmer.hpp"
#include "sim/extender/go_json.hpp"
#include "sim/extender/requests.hpp"

namespace koord::sim::extender {
namespace {

using doc::Type;

/// The items of an array, which must each be null or have this type.
doc::Field::Children typed_items(const doc::Field& array, Type type, std::string_view name) {
  for (const doc::Field item : array.items()) go_json::typed(item, type, name);
  return array.items();
}

doc::Field::Children failed_nodes_in(const doc::Field& reply, std::string_view name) {
  const doc::Field map = go_json::field(reply, name, Type::object);
  for (const doc::Field reason : map.members()) go_json::typed(reason, Type::string, "the reason for a failed node");
  return map.members();
}

std::string name_of_node(const doc::Field& node) {
  return go_json::field(go_json::field(node, "metadata", Type::object), "name", Type::string).text();
}

/// kube-scheduler goes on with the extender's copy of a node, which only matters if it differs.
bool is_unchanged(const doc::Field& returned, const kube::Node& node) try {
  kube::Notes notes;
  const kube::Node copy = kube::Node::decode(returned, notes);
  return copy.meta.labels == node.meta.labels && copy.allocatable == node.allocatable && copy.taints == node.taints;
} catch (const Error&) {
  return false;
}

void write_protocol_fields(doc::Writer& out, const doc::Value& value);

void write_protocol_member(doc::Writer& out, const doc::Value& member) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return go_json::is_key_of(member.key(), name); });
  };
  if (is_one_of({"NodeNames", "FailedNodes", "FailedAndUnresolvableNodes", "Error", "Host", "Score", "UID",
                 "NumPDBViolations"})) {
    out.member(member.key(), member);
  } else if (is_one_of({"Nodes", "Pods"}) || (is_one_of({"NodeNameToMetaVictims"}) && !member.is_container())) {
    write_protocol_fields(out.key(member.key()), member);
  } else if (is_one_of({"NodeNameToMetaVictims"})) {
    out.key(member.key()).begin_object();
    for (const doc::Value& victims : member.children()) write_protocol_fields(out.key(victims.key()), victims);
    out.end();
  } else if (is_one_of({"items"})) {
    kube::SnapshotTrimmer(out.key(member.key()), "Node").value(member);
  }
}

void write_protocol_fields(doc::Writer& out, const doc::Value& value) {
  if (value.type() == Type::array) {
    out.begin_array();
    for (const doc::Value& item : value.children()) write_protocol_fields(out, item);
    out.end();
  } else if (value.type() == Type::object) {
    out.begin_object();
    for (const doc::Value& member : value.children()) write_protocol_member(out, member);
    out.end();
  } else {
    out.null();
  }
}

}  // namespace

Extender::Reply<Extender::Filtered> read_filter_reply(const doc::Field& reply, const ExtenderConfig& config,
                                                      const Catalog& catalog, std::span<const NodeId> offered,
                                                      kube::Notes& notes) {
  // Go decodes every field before any is used.
  go_json::typed(reply, Type::object, "it");
  const doc::Field name_list = go_json::field(reply, "NodeNames", Type::array);
  const doc::Field node_list = go_json::field(go_json::field(reply, "Nodes", Type::object), "items", Type::array);
  const doc::Field::Children names = typed_items(name_list, Type::string, "an item of NodeNames");
  const doc::Field::Children objects = typed_items(node_list, Type::object, "an item of Nodes");
  const std::pair<doc::Field::Children, Code> failures[] = {
      {failed_nodes_in(reply, "FailedAndUnresolvableNodes"), Code::unresolvable},
      {failed_nodes_in(reply, "FailedNodes"), Code::unschedulable}};
  const std::string error = go_json::field(reply, "Error", Type::string).text();
  if (!error.empty()) return tl::unexpected(error);

  NodeSet was_offered = catalog.no_nodes();
  for (const NodeId node : offered) was_offered.set(node);
  NodeSet is_judged = catalog.no_nodes();
  Extender::Filtered filtered{.as_objects = !config.node_cache_capable || !name_list};
  for (const doc::Field entry : filtered.as_objects ? objects : names) {
    const std::string name = filtered.as_objects ? name_of_node(entry) : entry.text();
    const NodeId node = catalog.find_node(name);
    if (node == no_node || !was_offered.test(node)) {
      return tl::unexpected(fmt::format(
          R"(extender "{}" claims a filtered node "{}" which is not found in the input node list)", config.name, name));
    }
    if (filtered.as_objects && !is_unchanged(entry, catalog.node(node))) {
      notes.gap("extender-changes-nodes", config.place,
                fmt::format("extender {} changes the labels, taints or resources of nodes", config.name),
                fmt::format("have it return node {} as it got it, or make it nodeCacheCapable", name));
    }
    is_judged.set(node);
    filtered.passed.push_back(node);
  }
  for (const auto& [reasons, code] : failures) {
    for (const doc::Field reason : reasons) {
      const NodeId node = catalog.find_node(reason.key());
      if (node == no_node || !was_offered.test(node) || is_judged.test(node)) continue;
      is_judged.set(node);
      filtered.failed.emplace_back(node, Status{code, reason.text()});
    }
  }
  return filtered;
}

Scores read_prioritize_reply(const doc::Field& reply, const Catalog& catalog) {
  Scores scores;
  for (const doc::Field entry : typed_items(go_json::typed(reply, Type::array, "it"), Type::object, "an item")) {
    const NodeId node = catalog.find_node(go_json::field(entry, "Host", Type::string).string(""));
    const std::int64_t score = go_json::integer_field(entry, "Score");
    if (node != no_node) scores.emplace_back(node, score);
  }
  return scores;
}

Extender::Reply<std::vector<Candidate>> read_preempt_reply(const doc::Field& reply, const ExtenderConfig& config,
                                                           const Cluster& cluster) {
  const Catalog& catalog = cluster.catalog();
  go_json::typed(reply, Type::object, "it");
  std::vector<Candidate> candidates;
  for (const doc::Field entry : go_json::field(reply, "NodeNameToMetaVictims", Type::object).members()) {
    go_json::typed(entry, Type::object, "a member of NodeNameToMetaVictims");
    Candidate& candidate = candidates.emplace_back();
    candidate.budget_violations = go_json::integer_field(entry, "NumPDBViolations");
    candidate.node = catalog.find_node(entry.key());
    if (candidate.node == no_node) {
      return tl::unexpected(fmt::format("nodeinfo not found for node name \"{}\"", entry.key()));
    }
    const std::span<const PodId> residents = cluster.pods_on(candidate.node);
    const doc::Field victims = go_json::field(entry, "Pods", Type::array);
    for (const doc::Field victim : typed_items(victims, Type::object, "an item of Pods")) {
      const std::string_view uid = go_json::field(victim, "UID", Type::string).string("");
      const auto found = std::ranges::find_if(residents, [&](PodId pod) { return uid_of(catalog, pod) == uid; });
      if (found == residents.end()) {
        return tl::unexpected(fmt::format(
            "extender: {} claims to preempt pod (UID: {}) on node: {}, but the pod is not found on that node",
            config.name, uid, entry.key()));
      }
      if (std::ranges::count(candidate.victims, *found) == 0) candidate.victims.push_back(*found);
    }
  }
  return candidates;
}

std::string reply_for_report(const doc::Field& reply) {
  return doc::json_text([&](doc::Writer& out) { write_protocol_fields(out, reply.value()); });
}

}  // namespace koord::sim::extender
