#include "sim/extender/requests.hpp"

#include "kube/write/encode.hpp"

namespace koord::sim::extender {
namespace {

void write_pod_on(doc::Writer& out, const Catalog& catalog, PodId pod, const std::string& node_name) {
  kube::write_pod(out, catalog.pod(pod), {.node_name = node_name, .uid = uid_of(catalog, pod), .as_created = true});
}

}  // namespace

std::string nodes_request(const ExtenderConfig& config, const Catalog& catalog, PodId pod,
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

std::string preempt_request(const ExtenderConfig& config, const Catalog& catalog, PodId pod,
                            const std::vector<Candidate>& candidates) {
  const bool by_uid = config.node_cache_capable;
  return doc::json_text([&](doc::Writer& out) {
    write_pod_on(out.begin_object().key("Pod"), catalog, pod, "");
    out.key(by_uid ? "NodeNameToVictims" : "NodeNameToMetaVictims").null();
    out.key(by_uid ? "NodeNameToMetaVictims" : "NodeNameToVictims").begin_object();
    for (const Candidate& candidate : candidates) {
      const std::string& node = catalog.node_name(candidate.node);
      out.key(node).begin_object().key("Pods").begin_array();
      for (const PodId victim : candidate.victims) {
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

std::string uid_of(const Catalog& catalog, PodId pod) { return kube::uid_or_stand_in(catalog.pod(pod).meta, "Pod"); }

}  // namespace koord::sim::extender
