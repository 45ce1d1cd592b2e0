#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hook/model/node_objects.hpp"
#include "hook/model/node_slo.hpp"
#include "hook/model/pod.hpp"

namespace koord::hook {

/// The objects of one node.
struct Inputs {
  std::string node_name;  // empty if nothing names it
  std::vector<Pod> pods;
  std::optional<NodeObject> node;
  std::optional<NodeSlo> slo;
  /// Only this, or a NodeSLO, can turn a class off.
  bool api_server_has_no_slo = false;
  std::optional<TopologyObject> topology;
  /// The gates of a koordlet that was found among the host's processes.
  std::optional<GateSettings> koordlet_process;

  bool operator==(const Inputs&) const = default;
};

struct NodeChoice {
  /// If empty, the only node that the files mention.
  std::string wanted;
  /// This machine's name, for files that mention several.
  std::string fallback;
};

/// Reads `-f`, which may hold a whole cluster. Other kinds, and what belongs to other nodes, are passed over.
/// Throws a bad-input Error if that leaves nothing of what the files hold.
Inputs read_inputs(const std::vector<std::string>& paths, const NodeChoice& choice);

}  // namespace koord::hook
