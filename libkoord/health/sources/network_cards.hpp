#pragma once

#include <string>

namespace koord::health {

class NodeView;

/// False for bridges, bonds, VLANs, tunnels and the pods' veth pairs.
bool is_network_card(const NodeView& node, const std::string& name);

}  // namespace koord::health
