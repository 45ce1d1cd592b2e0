#include "sim/framework/config.hpp"

namespace koord::sim {

bool ExtenderConfig::is_interested_in(const kube::PodSpec& spec) const {
  bool interested = managed_resources.empty();
  kube::for_each_container(spec, [&](const kube::Container& container) {
    for (const std::string& name : managed_resources) {
      interested = interested || container.requests.find(name) != nullptr || container.limits.find(name) != nullptr;
    }
  });
  return interested;
}

}  // namespace koord::sim
