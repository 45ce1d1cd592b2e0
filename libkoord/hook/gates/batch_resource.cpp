// A BE pod asks for extended resources, which the kubelet does not turn into cgroup values. This hook does.
// Follows koordlet's runtimehooks/hooks/batchresource/batch_resource.go.

#include <fmt/core.h>

#include "hook/gates/hooks.hpp"
#include "hook/model/units.hpp"

namespace koord::hook {
namespace {

/// Below a tenth of a core, cores were more likely meant.
constexpr std::int64_t least_likely_millicores = 100;

std::optional<BatchResources> batch_of_container(const Pod& pod, const Container& container) {
  if (container.batch) return container.batch;
  const koordinator::ExtendedResourceSpec* annotated = pod.batch_spec.get();
  if (annotated == nullptr) return std::nullopt;
  const auto found = annotated->containers.find(container.name);
  return found == annotated->containers.end() ? std::nullopt : std::optional(found->second);
}

/// One part without a limit leaves the whole without one.
std::int64_t sum_of_limits(std::int64_t left, std::int64_t right) {
  return left > 0 && right > 0 ? saturating_sum(left, right) : 0;
}

BatchResources sum_of(const BatchResources& left, const BatchResources& right) {
  return {.cpu_request = saturating_sum(left.cpu_request, right.cpu_request),
          .cpu_limit = sum_of_limits(left.cpu_limit, right.cpu_limit),
          .memory_limit = sum_of_limits(left.memory_limit, right.memory_limit)};
}

BatchResources larger_of(const BatchResources& left, const BatchResources& right) {
  const auto larger_limit = [](std::int64_t a, std::int64_t b) { return a > 0 && b > 0 ? std::max(a, b) : 0; };
  return {.cpu_request = std::max(left.cpu_request, right.cpu_request),
          .cpu_limit = larger_limit(left.cpu_limit, right.cpu_limit),
          .memory_limit = larger_limit(left.memory_limit, right.memory_limit)};
}

/// The most that can run at once, by the kubelet's rule: each init container runs beside the sidecars before it, and
/// the other containers beside all of them. koordlet sums only the latter, which can keep a pod from starting.
std::optional<BatchResources> batch_of_pod(const Pod& pod) {
  std::optional<BatchResources> lasting;
  std::optional<BatchResources> largest_start;
  const auto with_lasting = [&](const BatchResources& part) { return lasting ? sum_of(*lasting, part) : part; };
  bool has_spec = false;
  for (const Container& container : pod.containers) {
    if (!container.batch) continue;
    has_spec |= !container.is_init;
    const BatchResources running = with_lasting(*container.batch);
    if (container.is_init && !container.is_sidecar) {
      largest_start = largest_start ? larger_of(*largest_start, running) : running;
    } else {
      lasting = running;
    }
  }
  if (!has_spec) {
    const koordinator::ExtendedResourceSpec* annotated = pod.batch_spec.get();
    // What only an init container asks for must not bound the others.
    if (annotated == nullptr || annotated->containers.empty()) return std::nullopt;
    for (const auto& [name, part] : annotated->containers) lasting = with_lasting(part);
  }
  return largest_start ? larger_of(*largest_start, *lasting) : lasting;
}

void choose_quota(const NodeState& node, std::int64_t limit, std::string_view scope, Desired& desired) {
  if (node.slo.suppresses_be_by_quota && node.koordlet_has(be_cpu_suppress)) {
    desired.set(desired.quota, unlimited, "the NodeSLO suppresses BE pods by cfsQuota");
  } else if (limit == 0) {
    desired.set(desired.quota, unlimited, "a container has no batch-cpu limit");
  } else if (node.ratio > 1.0) {
    desired.set(desired.quota, normalized_quota(quota_of(limit), *node.ratio),
                fmt::format("batch-cpu limit {}{}, over the normalization ratio {}", limit, scope, *node.ratio));
  } else {
    desired.set(desired.quota, quota_of(limit), fmt::format("batch-cpu limit {}{}", limit, scope));
  }
}

}  // namespace

void batch_resource(const Context& context, Desired& desired) {
  const bool is_pod = context.level == Level::pod;
  if ((!is_pod && context.level != Level::container) || context.pod->qos != QosClass::be) return;
  const std::optional<BatchResources> batch =
      is_pod ? batch_of_pod(*context.pod) : batch_of_container(*context.pod, *context.container);
  if (!batch) return;

  const std::string_view scope = is_pod ? " in all" : "";
  desired.set(desired.shares, shares_of(batch->cpu_request),
              fmt::format("batch-cpu request {}{}", batch->cpu_request, scope));
  choose_quota(context.node, batch->cpu_limit, scope, desired);
  if (batch->memory_limit == 0) {
    desired.set(desired.memory, unlimited, "a container has no batch-memory limit");
  } else {
    desired.set(desired.memory, batch->memory_limit,
                fmt::format("batch-memory limit {}{}", batch->memory_limit, scope));
  }

  const std::int64_t largest = std::max(batch->cpu_request, batch->cpu_limit);
  if (largest > 0 && largest < least_likely_millicores) {
    desired.report(
        Diagnostic::Kind::warning,
        fmt::format("batch-cpu counts millicores, so {0} is {0} millicores; for {0} cores write {0}k", largest));
  }
}

}  // namespace koord::hook
