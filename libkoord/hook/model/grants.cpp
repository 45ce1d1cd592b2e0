#include "hook/model/grants.hpp"

#include "doc/read.hpp"
#include "hook/model/units.hpp"

namespace koord::hook {
namespace {

Grant decode_granted(const doc::Field& resources) {
  const auto quantity = [](const doc::Field& field) { return field ? field.quantity() : Quantity(); };
  return {.amounts = {quantity(resources["requests"]["cpu"]).millis(), quantity(resources["limits"]["cpu"]).millis(),
                      quantity(resources["limits"]["memory"]).units()},
          .memory_request = quantity(resources["requests"]["memory"]).units()};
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

void mark_unfinished_resizes(Grants& allocated, const Grants& actuated) {
  for (auto& [uid, containers] : allocated) {
    const auto pod = actuated.find(uid);
    if (pod == actuated.end()) continue;
    for (auto& [name, grant] : containers) {
      const auto given = pod->second.find(name);
      if (given == pod->second.end()) continue;
      const Grant& has = given->second;
      if (has.amounts != grant.amounts || has.memory_request != grant.memory_request) grant.earlier = has.amounts;
    }
  }
}

std::int64_t granted_quota(const Pod& pod) {
  if (pod.pod_level.cpu_limit > 0)
    return limited_quota(saturating_sum(pod.pod_level.cpu_limit, pod.overhead.cpu_limit));
  std::vector<PartOfPod> parts;
  bool follows_limited_sidecar = false;
  for (const Container& container : pod.containers) {
    if (container.is_ephemeral) continue;
    const std::int64_t limit = container.granted.cpu_limit;
    // The kubelet looks for an init container's limit only after it has added those of the sidecars before it.
    const bool counts_as_limited = limit > 0 || (container.is_init && follows_limited_sidecar);
    parts.push_back({counts_as_limited ? limit : without_limit, container.ends_before_the_rest()});
    if (container.is_sidecar && limit > 0) follows_limited_sidecar = true;
  }
  return limited_quota(saturating_sum(most_at_once(parts), pod.overhead.cpu_limit));
}

std::optional<Pod> as_granted(const Pod& pod, const Grants& grants) {
  const auto entry = grants.find(pod.uid);
  // The file has no pod-level limits, which containers without their own inherit.
  if (entry == grants.end() || !pod.has_spec || pod.pod_level != Amounts()) return std::nullopt;
  const auto granted_to = [&](const Container& container) {
    const auto found = entry->second.find(container.name);
    return found != entry->second.end() ? found->second : Grant{container.granted};
  };
  const auto differs = [&](const Container& container) {
    const Grant grant = granted_to(container);
    return grant.amounts != container.granted || grant.earlier;
  };
  if (!pod.grant_is_unknown && std::ranges::none_of(pod.containers, differs)) return std::nullopt;

  Pod granted = pod;
  for (Container& container : granted.containers) {
    const Grant grant = granted_to(container);
    container.granted = grant.amounts;
    container.quota = grant.earlier ? 0 : limited_quota(grant.amounts.cpu_limit);
    if (grant.earlier)
      container.quota_of_resize = limited_quota(std::max(grant.earlier->cpu_limit, grant.amounts.cpu_limit));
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
