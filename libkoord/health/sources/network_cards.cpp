#include "health/sources/network_cards.hpp"

#include "health/sources/node_view.hpp"

namespace koord::health {

bool is_network_card(const NodeView& node, const std::string& name) {
  const std::string directory = "/sys/class/net/" + name;
  if (node.root().exists(directory + "/device")) return true;
  // A capture may lack the links, and a container's /sys the node's interfaces.
  if (node.is_live() && node.root().exists(directory)) return false;
  for (const char* prefix : {"en", "eth", "em", "ib", "wl"}) {
    if (name.starts_with(prefix)) return name.find('.') == std::string::npos;
  }
  return false;
}

}  // namespace koord::health
