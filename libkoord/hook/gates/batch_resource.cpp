// A BE pod asks for extended resources, which the kubelet does not turn into cgroup values. This hook does.
// Follows koordlet's runtimehooks/hooks/batchresource/batch_resource.go. Unlike it, this keeps the usual requests and
// limits where there is no batch one, and gives the pod room for all its containers.

#include <fmt/core.h>

#include "hook/gates/hooks.hpp"
#include "hook/model/grants.hpp"
#include "hook/model/units.hpp"

namespace koord::hook {
namespace {

/// Below a tenth of a core, cores were more likely meant.
constexpr std::int64_t least_likely_millicores = 100;

std::optional<BatchResources> annotated_batch(const Pod& pod, std::string_view container) {
  const koordinator::ExtendedResourceSpec* annotated = pod.batch_spec.get();
  if (annotated == nullptr) return std::nullopt;
  const auto found = annotated->containers.find(container);
  return found == annotated->containers.end() ? std::nullopt : std::optional(found->second);
}

/// Each container's part of the pod's values.
struct BatchParts {
  std::vector<PartOfPod> cpu_requests, cpu_limits, memory_limits;
  bool has_usual_limit = false;

  /// A container with no batch resources and no limit shares what the others have.
  void add(const std::optional<BatchResources>& batch, const Amounts& usual, bool ends_before_the_rest, double ratio) {
    const BatchResources own = batch.value_or(BatchResources());
    const auto part = [&](std::int64_t of_batch, std::int64_t of_usual, std::int64_t otherwise) {
      return PartOfPod{of_batch > 0 ? of_batch : of_usual > 0 ? of_usual : otherwise, ends_before_the_rest};
    };
    const std::int64_t unset = batch ? without_limit : 0;
    // The pod's quota is divided by the ratio, and a usual limit's is not.
    const double usual_cpu = std::ceil(static_cast<double>(std::min(usual.cpu_limit, host::most_quota)) * ratio);
    cpu_requests.push_back(part(own.cpu_request, usual.cpu_request, 0));
    cpu_limits.push_back(part(own.cpu_limit, static_cast<std::int64_t>(std::min(usual_cpu, 1e18)), unset));
    memory_limits.push_back(part(own.memory_limit, usual.memory_limit, unset));
    has_usual_limit |= usual.cpu_limit > 0 || usual.memory_limit > 0;
  }
};

/// koordlet sums only the batch resources of the app containers, which can keep a pod from starting.
std::optional<BatchResources> batch_of_pod(const Pod& pod, double ratio) {
  const bool is_in_spec = std::ranges::any_of(
      pod.containers, [](const Container& container) { return container.batch && !container.is_init; });
  const koordinator::ExtendedResourceSpec* annotated = is_in_spec ? nullptr : pod.batch_spec.get();
  // What only an init container asks for must not bound the others.
  if (!is_in_spec && (annotated == nullptr || annotated->containers.empty())) return std::nullopt;

  BatchParts parts;
  for (const Container& container : pod.containers) {
    if (container.is_ephemeral) continue;
    const auto batch = container.batch || is_in_spec ? container.batch : annotated_batch(pod, container.name);
    parts.add(batch, container.granted, container.ends_before_the_rest(), ratio);
  }
  if (annotated != nullptr) {
    for (const auto& [name, batch] : annotated->containers) {
      if (std::ranges::count(pod.containers, name, &Container::name) == 0) parts.add(batch, {}, false, ratio);
    }
  }
  if (pod.grant_is_unknown && parts.has_usual_limit) return std::nullopt;
  const auto limit_of = [](const std::vector<PartOfPod>& limits, std::int64_t overhead) {
    const std::int64_t limit = saturating_sum(most_at_once(limits), overhead);
    return limit == without_limit ? 0 : limit;
  };
  return BatchResources{.cpu_request = saturating_sum(most_at_once(parts.cpu_requests), pod.overhead.cpu_request),
                        .cpu_limit = limit_of(parts.cpu_limits, pod.overhead.cpu_limit),
                        .memory_limit = limit_of(parts.memory_limits, pod.overhead.memory_limit)};
}

void choose_quota(const Context& context, std::int64_t limit, std::string_view scope, Desired& desired) {
  const NodeState& node = context.node;
  const std::int64_t ceiling = limited_quota(context.pod->pod_level.cpu_limit);
  const std::int64_t quota = normalized_quota(quota_of(limit), node.ratio.value_or(1));
  if (ceiling > 0 && (context.level == Level::pod || limit == 0 || quota > ceiling)) {
    desired.set(desired.quota, ceiling, "the pod's own CPU limit");
  } else if (limit == 0 && context.container != nullptr && context.container->granted.cpu_limit > 0) {
    return;
  } else if (node.slo.suppresses_be_by_quota && node.koordlet_has(be_cpu_suppress)) {
    desired.set(desired.quota, unlimited, "the NodeSLO suppresses BE pods by cfsQuota");
  } else if (limit == 0) {
    desired.set(desired.quota, unlimited, "a container has no batch-cpu limit");
  } else if (node.ratio > 1.0) {
    desired.set(desired.quota, quota,
                fmt::format("batch-cpu limit {}{}, over the normalization ratio {}", limit, scope, *node.ratio));
  } else {
    desired.set(desired.quota, quota, fmt::format("batch-cpu limit {}{}", limit, scope));
  }
}

void choose_memory(const Context& context, std::int64_t limit, std::string_view scope, Desired& desired) {
  if (const std::int64_t ceiling = context.pod->pod_level.memory_limit; ceiling > 0 && context.level == Level::pod) {
    desired.set(desired.memory, ceiling, "the pod's own memory limit");
  } else if (limit > 0) {
    desired.set(desired.memory, limit, fmt::format("batch-memory limit {}{}", limit, scope));
    desired.memory_includes_swap = context.level == Level::container;
  } else if (context.container == nullptr || context.container->granted.memory_limit == 0) {
    desired.set(desired.memory, unlimited, "a container has no batch-memory limit");
  }
}

}  // namespace

void batch_resource(const Context& context, Desired& desired) {
  const bool is_pod = context.level == Level::pod;
  if ((!is_pod && context.level != Level::container) || context.pod->qos != QosClass::be) return;
  const Pod& pod = *context.pod;
  std::optional<BatchResources> batch =
      is_pod ? batch_of_pod(pod, std::max(context.node.ratio.value_or(1), 1.0)) : context.container->batch;
  if (!batch && !is_pod) batch = annotated_batch(pod, context.container->name);
  if (!batch) return;

  const std::string_view scope = is_pod ? " in all" : "";
  if (is_pod || batch->cpu_request > 0 || context.container->granted.cpu_request == 0) {
    desired.set(desired.shares, shares_of(batch->cpu_request),
                fmt::format("batch-cpu request {}{}", batch->cpu_request, scope));
  }
  choose_quota(context, batch->cpu_limit, scope, desired);
  choose_memory(context, batch->memory_limit, scope, desired);

  const std::int64_t largest = std::max(batch->cpu_request, batch->cpu_limit);
  if (largest > 0 && largest < least_likely_millicores) {
    desired.report(
        Diagnostic::Kind::warning,
        fmt::format("batch-cpu counts millicores, so {0} is {0} millicores; for {0} cores write {0}k", largest));
  }
}

}  // namespace koord::hook
