#include "hook/model/grants.hpp"

#include "doc/read.hpp"
#include "hook/model/units.hpp"

namespace koord::hook {
namespace {

Amounts decode_granted(const doc::Field& resources) {
  const auto quantity = [](const doc::Field& field) { return field ? field.quantity() : Quantity(); };
  return {quantity(resources["requests"]["cpu"]).millis(), quantity(resources["limits"]["cpu"]).millis(),
          quantity(resources["limits"]["memory"]).units()};
}

/// Follows ResourceConfigForPod in pkg/kubelet/cm/helpers_linux.go.
std::int64_t granted_quota(const Pod& pod) {
  std::vector<PartOfPod> parts;
  for (const Container& container : pod.containers) {
    if (container.is_ephemeral) continue;
    const std::int64_t limit = container.granted.cpu_limit;
    parts.push_back({limit > 0 ? limit : without_limit, container.ends_before_the_rest()});
  }
  return limited_quota(saturating_sum(most_at_once(parts), pod.overhead.cpu_limit));
}

}  // namespace

Grants decode_grants(const doc::Field& root) {
  Grants grants;
  const doc::Document data = doc::parse_json(root["data"].string("{}"), "its data");
  for (const doc::Field pod : data.root()["entries"].members()) {
    auto& containers = grants[std::string(pod.key())];
    for (const doc::Field container : pod["ContainerResources"].members()) {
      containers.emplace(container.key(), decode_granted(container));
    }
  }
  return grants;
}

std::optional<Pod> as_granted(const Pod& pod, const Grants& grants) {
  const auto entry = grants.find(pod.uid);
  // The file has no pod-level limits, which containers without their own inherit.
  if (entry == grants.end() || !pod.has_spec || pod.pod_level != Amounts()) return std::nullopt;
  const auto granted_to = [&](const Container& container) {
    const auto found = entry->second.find(container.name);
    return found != entry->second.end() ? found->second : container.granted;
  };
  const auto differs = [&](const Container& container) { return granted_to(container) != container.granted; };
  if (!pod.grant_is_unknown && std::ranges::none_of(pod.containers, differs)) return std::nullopt;

  Pod granted = pod;
  for (Container& container : granted.containers) {
    container.granted = granted_to(container);
    container.quota = limited_quota(container.granted.cpu_limit);
  }
  granted.quota = granted_quota(granted);
  granted.grant_is_unknown = false;
  granted.is_being_resized = true;
  return granted;
}

std::int64_t most_at_once(const std::vector<PartOfPod>& parts) {
  std::int64_t lasting = 0;
  std::int64_t most = 0;
  for (const PartOfPod& part : parts) {
    const std::int64_t running = saturating_sum(lasting, part.amount);
    most = std::max(most, running);
    if (!part.ends_before_the_rest) lasting = running;
  }
  return most;
}

}  // namespace koord::hook
