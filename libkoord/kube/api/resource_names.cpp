#include "kube/api/resource_names.hpp"

#include "base/text.hpp"

namespace koord::kube {

std::string resource_of_kind(std::string_view kind) {
  const std::string name = ascii_lower_case(kind);
  if (name == "endpoints") return "endpoints";
  if (name.ends_with('y') && !name.ends_with("ay") && !name.ends_with("ey")) {
    return name.substr(0, name.size() - 1) + "ies";
  }
  const bool hisses = name.ends_with('s') || name.ends_with('x') || name.ends_with("ch") || name.ends_with("sh");
  return name + (hisses ? "es" : "s");
}

}  // namespace koord::kube
