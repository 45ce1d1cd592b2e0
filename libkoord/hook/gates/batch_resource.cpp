// A BE pod asks for extended resources, which the kubelet does not turn into cgroup values. This gate does.

#include <fmt/core.h>

#include "hook/gate.hpp"
#include "hook/units.hpp"

namespace koord::hook {
namespace {

/// Below a tenth of a core, cores were more likely meant.
constexpr std::int64_t least_likely_millicores = 100;

std::optional<BatchResources> of_container(const Pod& pod, const Container& container) {
  if (container.batch) return container.batch;
  const BatchByContainer* annotated = pod.batch_spec.get();
  if (annotated == nullptr) return std::nullopt;
  const auto found = annotated->find(container.name);
  return found == annotated->end() ? std::nullopt : std::optional(found->second);
}

std::optional<BatchResources> of_pod(const Pod& pod) {
  std::optional<BatchResources> total;
  const auto add = [&](const BatchResources& part) {
    const auto sum_of_limits = [](std::int64_t a, std::int64_t b) { return a > 0 && b > 0 ? saturating_sum(a, b) : 0; };
    total = !total ? part
                   : BatchResources{.cpu_request = saturating_sum(total->cpu_request, part.cpu_request),
                                    .cpu_limit = sum_of_limits(total->cpu_limit, part.cpu_limit),
                                    .memory_limit = sum_of_limits(total->memory_limit, part.memory_limit)};
  };
  for (const Container& container : pod.containers) {
    if (container.batch && !container.is_init) add(*container.batch);
  }
  if (total || pod.batch_spec.get() == nullptr) return total;
  for (const auto& [name, part] : *pod.batch_spec.get()) add(part);
  return total;
}

void wish_quota(const NodeState& node, std::int64_t limit, std::string_view scope, Wishes& wishes) {
  if (node.slo.suppresses_be_by_quota) {
    wishes.set(wishes.quota, unlimited, "the NodeSLO suppresses BE pods by cfsQuota");
  } else if (limit == 0) {
    wishes.set(wishes.quota, unlimited, "a container has no batch-cpu limit");
  } else if (node.ratio > 1.0) {
    wishes.set(wishes.quota, normalized_quota(quota_of(limit), *node.ratio),
               fmt::format("batch-cpu limit {}{}, over the normalization ratio {}", limit, scope, *node.ratio));
  } else {
    wishes.set(wishes.quota, quota_of(limit), fmt::format("batch-cpu limit {}{}", limit, scope));
  }
}

}  // namespace

void batch_resource(const Context& context, Wishes& wishes) {
  const bool is_pod = context.level == Level::pod;
  if ((!is_pod && context.level != Level::container) || context.pod->qos != Qos::be) return;
  const std::optional<BatchResources> batch =
      is_pod ? of_pod(*context.pod) : of_container(*context.pod, *context.container);
  if (!batch) return;

  const std::string_view scope = is_pod ? " in all" : "";
  wishes.set(wishes.shares, shares_of(batch->cpu_request),
             fmt::format("batch-cpu request {}{}", batch->cpu_request, scope));
  wish_quota(context.node, batch->cpu_limit, scope, wishes);
  if (batch->memory_limit == 0) {
    wishes.set(wishes.memory, unlimited, "a container has no batch-memory limit");
  } else {
    wishes.set(wishes.memory, batch->memory_limit, fmt::format("batch-memory limit {}{}", batch->memory_limit, scope));
  }

  const std::int64_t largest = std::max(batch->cpu_request, batch->cpu_limit);
  if (largest > 0 && largest < least_likely_millicores) {
    wishes.note(
        Note::Kind::warning,
        fmt::format("batch-cpu counts millicores, so {0} is {0} millicores; for {0} cores write {0}k", largest));
  }
}

}  // namespace koord::hook
