#include "rpc/nri/messages.hpp"

namespace koord::nri {
namespace {

/// NRI has no way to clear a cpuset.
bool sets_cpus(const hook::Desired& desired) { return desired.cpus && !desired.cpus->value.empty(); }

bool sets_resources(const hook::Desired& desired) {
  return desired.shares || desired.quota || desired.memory || sets_cpus(desired);
}

void put_resources(const hook::Desired& desired, wire::Resources& resources) {
  if (desired.shares) resources.mutable_cpu()->mutable_shares()->set_value(desired.shares->value);
  if (desired.quota) resources.mutable_cpu()->mutable_quota()->set_value(desired.quota->value);
  if (desired.memory) resources.mutable_memory()->mutable_limit()->set_value(desired.memory->value);
  if (sets_cpus(desired)) resources.mutable_cpu()->set_cpus(desired.cpus->value.text());
}

}  // namespace

PluginConfig config_of(std::string_view payload) {
  wire::ConfigureRequest request;
  if (!request.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    throw Error::bad_input("the runtime's Configure request cannot be decoded");
  }
  PluginConfig config = PluginConfig::decode(request.config());
  config.runtime = request.runtime_name() + " " + request.runtime_version();
  if (const std::int64_t timeout = request.request_timeout_milliseconds(); timeout > 0) {
    config.request_timeout = std::chrono::milliseconds(std::min<std::int64_t>(timeout, 60'000));
  }
  return config;
}

hook::SandboxDescription sandbox_of(const wire::PodSandbox& pod) {
  auto sandbox =
      hook::SandboxDescription::from_message(pod, pod.labels(), pod.annotations(), pod.on_linux().cgroup_parent());
  sandbox.id = pod.id();
  sandbox.cgroups_path = pod.on_linux().cgroups_path();
  sandbox.runtime_handler = pod.runtime_handler();
  return sandbox;
}

hook::Resources resources_of(const wire::Resources& resources) {
  const wire::Resources::Cpu& cpu = resources.cpu();
  return hook::Resources::from_message(cpu.shares().value(), cpu.quota().value(), cpu.period().value(),
                                       resources.memory().limit().value(), cpu.cpus());
}

hook::RuntimeContainer container_of(const wire::Container& container) {
  return {.id = container.id(),
          .name = container.name(),
          .cgroup_name = host::name_in_cgroups_path(container.on_linux().cgroups_path()).value_or(""),
          .resources = resources_of(container.on_linux().resources())};
}

void add_update(const std::string& container_id, const hook::Desired& desired, bool ignore_failure,
                wire::UpdatesResponse& response) {
  if (!sets_resources(desired)) return;
  wire::ContainerUpdate& update = *response.add_updates();
  update.set_container_id(container_id);
  update.set_ignore_failure(ignore_failure);
  wire::Resources& resources = *update.mutable_on_linux()->mutable_resources();
  put_resources(desired, resources);
  // At creation the runtime does this itself. A limit above the old one for swap would be refused.
  if (desired.memory) resources.mutable_memory()->mutable_swap()->set_value(desired.memory->value);
}

void put_adjustment(const hook::Desired& desired, wire::CreateContainerResponse& response) {
  if (sets_resources(desired)) {
    put_resources(desired, *response.mutable_adjustment()->mutable_on_linux()->mutable_resources());
  }
  for (const auto& variable : desired.environment) {
    wire::Entry& entry = *response.mutable_adjustment()->add_environment();
    entry.set_key(variable.value.name);
    entry.set_value(variable.value.value);
  }
  for (const auto& mount : desired.mounts) {
    wire::CreateContainerResponse::Mount& entry = *response.mutable_adjustment()->add_mounts();
    entry.set_destination(mount.value.destination);
    entry.set_type("bind");
    entry.set_source(mount.value.source);
    entry.add_options("rbind");
  }
  for (const auto& device : desired.devices) {
    wire::CreateContainerResponse::Device& entry = *response.mutable_adjustment()->mutable_on_linux()->add_devices();
    entry.set_path(device.value.path);
    entry.set_type("c");
    entry.set_major_number(device.value.major_number);
    entry.set_minor_number(device.value.minor_number);
    entry.mutable_file_mode()->set_value(0666);
  }
}

}  // namespace koord::nri
