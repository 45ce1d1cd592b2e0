// The proxy takes a reply's values in place of its own, so each reply echoes the request, with our changes on top.

#include "hook/serve/proxy_hooks.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "runtime_proxy.pb.h"

namespace koord::hook {
namespace {

constexpr std::string_view service = "/runtime.v1alpha1.RuntimeHookService/";

void put_resources(const Wishes& wishes, proxy::ContainerReply& reply) {
  if (wishes.shares) reply.mutable_resources()->set_shares(wishes.shares->value);
  if (wishes.quota) reply.mutable_resources()->set_quota(wishes.quota->value);
  if (wishes.memory) reply.mutable_resources()->set_memory(wishes.memory->value);
  if (wishes.cpus) reply.mutable_resources()->set_cpus(wishes.cpus->value.text());
}

void put_variable(const Variable& variable, proxy::ContainerReply& reply) {
  auto& entries = *reply.mutable_environment();
  const auto is_it = [&](const proxy::Entry& entry) { return entry.key() == variable.name; };
  entries.erase(std::remove_if(entries.begin(), entries.end(), is_it), entries.end());
  proxy::Entry& entry = *entries.Add();
  entry.set_key(variable.name);
  entry.set_value(variable.value);
}

Answer answer_for_sandbox(const Hooks& hooks, bool is_start, std::string_view payload) {
  proxy::SandboxRequest request;
  return answer_with(payload, request, [&] {
    if (is_start) {
      Sandbox sandbox = decode_sandbox(request.pod(), request.labels(), request.annotations(), request.cgroup_parent());
      hooks.agent.start_sandbox(std::move(sandbox));
    } else {
      hooks.agent.stop_sandbox(request.pod().uid(), "");
    }
    hooks.wake(true);
    proxy::SandboxReply reply;
    *reply.mutable_labels() = request.labels();
    *reply.mutable_annotations() = request.annotations();
    reply.set_cgroup_parent(request.cgroup_parent());
    if (request.has_resources()) *reply.mutable_resources() = request.resources();
    return reply.SerializeAsString();
  });
}

Wishes decide(const Hooks& hooks, Stage stage, const proxy::ContainerRequest& request) {
  Sandbox sandbox =
      decode_sandbox(request.pod(), request.pod_labels(), request.pod_annotations(), request.cgroup_parent());
  const proxy::Resources& asked = request.resources();
  const Resources resources = decode_resources(asked.shares(), asked.quota(), asked.memory(), asked.cpus());
  const std::string& name = request.container().name();
  if (stage == Stage::update) return hooks.agent.update_container(std::move(sandbox), {.name = name}, resources);
  return hooks.agent.create_container(std::move(sandbox), {.name = name, .resources = resources});
}

Answer answer_for_container(const Hooks& hooks, std::optional<Stage> stage, std::string_view payload) {
  proxy::ContainerRequest request;
  return answer_with(payload, request, [&] {
    proxy::ContainerReply reply;
    *reply.mutable_annotations() = request.annotations();
    *reply.mutable_environment() = request.environment();
    reply.set_cgroup_parent(request.cgroup_parent());
    if (request.has_resources()) *reply.mutable_resources() = request.resources();
    if (!stage || !request.has_pod()) return reply.SerializeAsString();
    const Wishes wishes = decide(hooks, *stage, request);
    put_resources(wishes, reply);
    for (const Wish<Variable>& wish : wishes.environment) put_variable(wish.value, reply);
    if (!wishes.mounts.empty()) {
      log::warning(
          "unsupported: pod {}/{}: the runtime proxy cannot mount HAMi-core's library, so the image must have it",
          request.pod().namespace_(), request.pod().name());
    }
    hooks.wake(true);
    return reply.SerializeAsString();
  });
}

}  // namespace

Answer answer_proxy(const Hooks& hooks, std::string_view method, std::string_view payload) {
  const std::string_view name = method.starts_with(service) ? method.substr(service.size()) : "";
  if (name == "PreRunPodSandboxHook") return answer_for_sandbox(hooks, true, payload);
  if (name == "PostStopPodSandboxHook") return answer_for_sandbox(hooks, false, payload);
  if (name == "PreCreateContainerHook") return answer_for_container(hooks, Stage::create, payload);
  if (name == "PreUpdateContainerResourcesHook") return answer_for_container(hooks, Stage::update, payload);
  if (name == "PreStartContainerHook" || name == "PostStartContainerHook" || name == "PostStopContainerHook") {
    return answer_for_container(hooks, std::nullopt, payload);
  }
  return {CallStatus::unimplemented, fmt::format("there is no method {}", method)};
}

}  // namespace koord::hook
