#pragma once

#include <functional>
#include <string>

#include "hook/daemon/agent.hpp"
#include "hook/serve/answer.hpp"

/// What NRI and the runtime proxy have in common.
namespace koord::hook {

/// What a protocol's handler works with.
struct Hooks {
  Agent& agent;
  /// Asks for a pass soon, and if `is_list_stale`, for the pods to be listed again.
  std::function<void(bool is_list_stale)> wake;
};

/// Decodes `payload` into `request`, and answers with the bytes that `handle` returns or the Error that it throws.
template <typename Request, typename Handle>
Answer answer_with(std::string_view payload, Request& request, Handle handle) {
  if (!request.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    return {CallStatus::malformed, "the request cannot be decoded"};
  }
  try {
    return {CallStatus::ok, handle()};
  } catch (const Error& error) {
    return {CallStatus::failed, error.what()};
  }
}

template <typename Name, typename Entries>
Sandbox decode_sandbox(const Name& name, const Entries& labels, const Entries& annotations, std::string_view parent) {
  Sandbox sandbox{.pod = {.ns = name.namespace_(), .name = name.name(), .uid = name.uid()}};
  for (const auto& label : labels) sandbox.pod.take_label(label.key(), label.value());
  for (const auto& annotation : annotations) sandbox.pod.take_annotation(annotation.key(), annotation.value());
  sandbox.take_cgroup_parent(parent);
  return sandbox;
}

/// To a runtime, 0 and the empty text mean "not set".
inline Resources decode_resources(std::int64_t shares, std::int64_t quota, std::int64_t memory, std::string_view cpus) {
  const auto if_set = [](std::int64_t value) { return value != 0 ? std::optional(value) : std::nullopt; };
  return {if_set(shares), if_set(quota), if_set(memory), cpus.empty() ? std::nullopt : CpuSet::parse(cpus)};
}

}  // namespace koord::hook
