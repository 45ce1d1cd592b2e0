#include "sim/extender/connect.hpp"

#include "sim/extender/http_extender.hpp"

namespace koord::sim {

Extenders connect_extenders(const Config& config, bool allowed, kube::Notes& notes) {
  Extenders extenders;
  for (const ExtenderConfig& written : config.extenders) {
    extenders.push_back(std::make_shared<extender::HttpExtender>(written, allowed));
    if (written.bind_verb.empty()) continue;
    notes.assume("extender-not-asked-to-bind",
                 fmt::format("extender {} is never asked to bind, and is taken to accept every pod that it would bind",
                             written.name));
  }
  return extenders;
}

}  // namespace koord::sim
