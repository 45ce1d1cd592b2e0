#pragma once

#include <optional>

#include "doc/writer.hpp"
#include "kube/api/node.hpp"
#include "kube/api/pod.hpp"

/// Objects as manifests again. What scheduling reads comes from the decoded object, so it shows what admission and
/// controllers did; all else comes from `meta.document`, which needs LoadOptions::keep_documents.
namespace koord::kube {

/// What to write in place of the pod's own.
struct PodOverrides {
  /// An empty name writes a pod that is on no node.
  std::optional<std::string> node_name;
  std::optional<std::string> nominated_node;
  /// With one, the manifest is not admitted again when it is loaded. Empty keeps the pod's own, if any.
  std::string uid;
  Labels annotations;  // added to the pod's own
  /// Becomes the condition PodScheduled=False, with this reason.
  std::string failure_message;
  std::string failure_reason = "Unschedulable";
  /// Adds the phase and the QoS class that the API server gives a pod when it creates it, where the pod has none.
  bool as_created = false;
  /// It stands for a new pod that has the name of an earlier one, so that one's status is not its own.
  bool is_made_again = false;
  /// It is on its node, and cannot start.
  bool is_stuck = false;
  /// In seconds since 1970, if it is to be written as terminating.
  std::optional<std::int64_t> deleted;
};

void write_pod(doc::Writer& out, const Pod& pod, const PodOverrides& overrides = {});
void write_node(doc::Writer& out, const Node& node);

/// The object's own uid, or else one in the same form that depends only on its kind and name.
std::string uid_or_stand_in(const Meta& meta, std::string_view kind);

}  // namespace koord::kube
