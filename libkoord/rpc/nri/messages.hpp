#pragma once

#include "hook/daemon/runtime_objects.hpp"
#include "nri.pb.h"
#include "rpc/nri/plugin_config.hpp"

/// Between NRI's messages and the hooks' types.
namespace koord::nri {

/// From the payload of Configure. Throws a bad-input Error.
PluginConfig config_of(std::string_view payload);
hook::SandboxDescription sandbox_of(const wire::PodSandbox& pod);
hook::Resources resources_of(const wire::Resources& resources);
/// Without its environment.
hook::RuntimeContainer container_of(const wire::Container& container);

/// Adds nothing if NRI can carry none of the desired resources.
void add_update(const std::string& container_id, const hook::Desired& desired, bool ignore_failure,
                wire::UpdatesResponse& response);
void put_adjustment(const hook::Desired& desired, wire::CreateContainerResponse& response);

}  // namespace koord::nri
