#include "simulate/extender_messages.hpp"

#include <fmt/core.h>

#include <cctype>

#include "kube/write/encode.hpp"
#include "sim/cluster/cluster.hpp"

namespace koord::simulate::extender_messages {
namespace {

using sim::Catalog;
using sim::NodeId;

std::string uid_of(const Catalog& catalog, sim::PodId pod) {
  return kube::uid_or_stand_in(catalog.pod(pod).meta, "Pod");
}

void write_pod_on(doc::Writer& out, const Catalog& catalog, sim::PodId pod, const std::string& node_name) {
  kube::write_pod(out, catalog.pod(pod), {.node_name = node_name, .uid = uid_of(catalog, pod)});
}

/// Go matches a struct's field names whatever their case.
doc::Field go_field(const doc::Field& object, std::string_view name) {
  const auto is_same_letter = [](unsigned char left, unsigned char right) {
    return std::tolower(left) == std::tolower(right);
  };
  for (const doc::Field member : object.members()) {
    if (std::ranges::equal(member.key(), name, is_same_letter)) return member;
  }
  return object[name];
}

/// kube-scheduler goes on with the extender's copy of a node, which only matters if it differs.
void require_unchanged(const doc::Field& returned, const kube::Node& node, const sim::ExtenderConfig& config) {
  kube::Notes notes;
  const kube::Node copy = kube::Node::decode(returned, notes);
  if (copy.meta.labels == node.meta.labels && copy.allocatable == node.allocatable && copy.taints == node.taints)
    return;
  throw Error::not_modelled(
      fmt::format("extender {} changes the labels, taints or resources of node {}", config.url_prefix, node.meta.name),
      config.place, "have it return the nodes as it got them, or make it nodeCacheCapable");
}

}  // namespace

std::string nodes_request(const sim::ExtenderConfig& config, const Catalog& catalog, sim::PodId pod,
                          std::span<const NodeId> nodes) {
  return doc::json_text([&](doc::Writer& out) {
    write_pod_on(out.begin_object().key("Pod"), catalog, pod, "");
    if (config.node_cache_capable) {
      out.key("Nodes").null().key("NodeNames").begin_array();
      for (const NodeId node : nodes) out.value(catalog.node_name(node));
      out.end();
    } else {
      out.key("Nodes").begin_object().key("metadata").begin_object().end().key("items").begin_array();
      for (const NodeId node : nodes) kube::write_node(out, catalog.node(node));
      out.end().end().key("NodeNames").null();
    }
    out.end();
  });
}

std::string preempt_request(const sim::ExtenderConfig& config, const Catalog& catalog, sim::PodId pod,
                            const std::vector<sim::Candidate>& candidates) {
  const bool by_uid = config.node_cache_capable;
  return doc::json_text([&](doc::Writer& out) {
    write_pod_on(out.begin_object().key("Pod"), catalog, pod, "");
    out.key(by_uid ? "NodeNameToVictims" : "NodeNameToMetaVictims").null();
    out.key(by_uid ? "NodeNameToMetaVictims" : "NodeNameToVictims").begin_object();
    for (const sim::Candidate& candidate : candidates) {
      const std::string& node = catalog.node_name(candidate.node);
      out.key(node).begin_object().key("Pods").begin_array();
      for (const sim::PodId victim : candidate.victims) {
        if (by_uid) {
          out.begin_object().member("UID", uid_of(catalog, victim)).end();
        } else {
          write_pod_on(out, catalog, victim, node);
        }
      }
      out.end().member("NumPDBViolations", candidate.budget_violations).end();
    }
    out.end().end();
  });
}

sim::Extender::Filtered read_filtered(const doc::Field& reply, const sim::ExtenderConfig& config,
                                      const Catalog& catalog, std::span<const NodeId> offered) {
  if (const std::string error = go_field(reply, "Error").text(); !error.empty()) throw Error::bad_input(error);
  sim::NodeSet was_offered = catalog.no_nodes(), is_judged = catalog.no_nodes();
  for (const NodeId node : offered) was_offered.set(node);

  sim::Extender::Filtered filtered;
  const auto pass = [&](std::string_view name) {
    const NodeId node = catalog.find_node(name);
    if (node == sim::no_node || !was_offered.test(node)) {
      throw Error::bad_input(
          fmt::format(R"(extender "{}" claims a filtered node "{}" which is not found in the input node list)",
                      config.url_prefix, name));
    }
    is_judged.set(node);
    return filtered.passed.emplace_back(node);
  };
  if (const doc::Field names = go_field(reply, "NodeNames"); names && config.node_cache_capable) {
    for (const doc::Field name : names.items()) pass(name.string());
  } else {
    filtered.as_objects = true;
    for (const doc::Field node : go_field(go_field(reply, "Nodes"), "items").items()) {
      require_unchanged(node, catalog.node(pass(node["metadata"]["name"].string())), config);
    }
  }

  const auto refuse = [&](std::string_view list, sim::Code code) {
    for (const doc::Field failure : go_field(reply, list).members()) {
      const NodeId node = catalog.find_node(failure.key());
      if (node == sim::no_node || !was_offered.test(node) || is_judged.test(node)) continue;
      is_judged.set(node);
      filtered.failed.emplace_back(node, sim::Status{code, failure.text()});
    }
  };
  refuse("FailedAndUnresolvableNodes", sim::Code::unresolvable);
  refuse("FailedNodes", sim::Code::unschedulable);
  return filtered;
}

std::vector<std::pair<NodeId, std::int64_t>> read_scores(const doc::Field& reply, const Catalog& catalog) {
  std::vector<std::pair<NodeId, std::int64_t>> scores;
  for (const doc::Field entry : reply.items()) {
    const NodeId node = catalog.find_node(go_field(entry, "Host").string(""));
    if (node != sim::no_node) scores.emplace_back(node, go_field(entry, "Score").integer(0));
  }
  return scores;
}

std::vector<sim::Candidate> read_candidates(const doc::Field& reply, const sim::ExtenderConfig& config,
                                            const sim::Cluster& cluster) {
  const Catalog& catalog = cluster.catalog();
  std::vector<sim::Candidate> candidates;
  for (const doc::Field entry : go_field(reply, "NodeNameToMetaVictims").members()) {
    sim::Candidate& candidate = candidates.emplace_back();
    candidate.node = catalog.find_node(entry.key());
    if (candidate.node == sim::no_node) {
      throw Error::bad_input(fmt::format("nodeinfo not found for node name \"{}\"", entry.key()));
    }
    candidate.budget_violations = go_field(entry, "NumPDBViolations").integer(0);
    const std::span<const sim::PodId> residents = cluster.pods_on(candidate.node);
    for (const doc::Field victim : go_field(entry, "Pods").items()) {
      const std::string_view uid = go_field(victim, "UID").string("");
      const auto found = std::ranges::find_if(residents, [&](sim::PodId pod) { return uid_of(catalog, pod) == uid; });
      if (found == residents.end()) {
        throw Error::bad_input(fmt::format(
            "extender: {} claims to preempt pod (UID: {}) on node: {}, but the pod is not found on that node",
            config.url_prefix, uid, entry.key()));
      }
      if (std::ranges::count(candidate.victims, *found) == 0) candidate.victims.push_back(*found);
    }
  }
  return candidates;
}

}  // namespace koord::simulate::extender_messages
