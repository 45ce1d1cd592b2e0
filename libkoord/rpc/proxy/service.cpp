// The proxy takes a response's values in place of its own, so each echoes the request, with our changes on top.

#include "rpc/proxy/service.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "runtime_proxy.grpc.pb.h"

namespace koord::proxy {
namespace {

namespace wire = ::runtime::v1alpha1;
using grpc::ServerContext;
using wire::ContainerRequest;
using wire::ContainerResponse;
using wire::SandboxRequest;
using wire::SandboxResponse;

void echo(const SandboxRequest& request, SandboxResponse& response) {
  *response.mutable_labels() = request.labels();
  *response.mutable_annotations() = request.annotations();
  response.set_cgroup_parent(request.cgroup_parent());
  if (request.has_resources()) *response.mutable_resources() = request.resources();
}

void echo(const ContainerRequest& request, ContainerResponse& response) {
  *response.mutable_annotations() = request.annotations();
  *response.mutable_environment() = request.environment();
  response.set_cgroup_parent(request.cgroup_parent());
  if (request.has_resources()) *response.mutable_resources() = request.resources();
}

/// Echoes the request, and then fails the call if `change` throws an Error.
template <typename Request, typename Response, typename Change>
grpc::Status echo_and(const Request& request, Response& response, Change change) {
  echo(request, response);
  try {
    change();
    return grpc::Status::OK;
  } catch (const Error& error) {
    return {grpc::StatusCode::UNKNOWN, error.what()};
  }
}

void put_variable(const hook::Variable& variable, ContainerResponse& response) {
  auto& entries = *response.mutable_environment();
  const auto is_it = [&](const wire::Entry& entry) { return entry.key() == variable.name; };
  entries.erase(std::remove_if(entries.begin(), entries.end(), is_it), entries.end());
  wire::Entry& entry = *entries.Add();
  entry.set_key(variable.name);
  entry.set_value(variable.value);
}

void put_desired(const hook::Desired& desired, ContainerResponse& response) {
  if (desired.shares) response.mutable_resources()->set_shares(desired.shares->value);
  if (desired.quota) response.mutable_resources()->set_quota(desired.quota->value);
  if (desired.memory) response.mutable_resources()->set_memory(desired.memory->value);
  if (desired.cpus) response.mutable_resources()->set_cpus(desired.cpus->value.text());
  for (const auto& variable : desired.environment) put_variable(variable.value, response);
}

class HookService final : public wire::RuntimeHookService::Service {
 public:
  explicit HookService(hook::Daemon& daemon) : daemon_(daemon) {}

  grpc::Status PreRunPodSandboxHook(ServerContext*, const SandboxRequest* request, SandboxResponse* response) override {
    return echo_and(*request, *response, [&] {
      const log::Patience patience = daemon_.calls().log_patience();
      daemon_.calls().run_pod_sandbox(hook::SandboxDescription::from_message(
          request->pod(), request->labels(), request->annotations(), request->cgroup_parent()));
      daemon_.request_pod_list();
    });
  }

  grpc::Status PostStopPodSandboxHook(ServerContext*, const SandboxRequest* request,
                                      SandboxResponse* response) override {
    return echo_and(*request, *response, [&] {
      daemon_.calls().stop_pod_sandbox(request->pod().uid(), "");
      daemon_.request_pod_list();
    });
  }

  grpc::Status PreCreateContainerHook(ServerContext*, const ContainerRequest* request,
                                      ContainerResponse* response) override {
    return echo_and(*request, *response, [&] { adjust(hook::Trigger::create_container, *request, *response); });
  }

  grpc::Status PreUpdateContainerResourcesHook(ServerContext*, const ContainerRequest* request,
                                               ContainerResponse* response) override {
    return echo_and(*request, *response, [&] { adjust(hook::Trigger::update_container, *request, *response); });
  }

  grpc::Status PreStartContainerHook(ServerContext*, const ContainerRequest* request,
                                     ContainerResponse* response) override {
    return echo_only(*request, *response);
  }

  grpc::Status PostStartContainerHook(ServerContext*, const ContainerRequest* request,
                                      ContainerResponse* response) override {
    return echo_only(*request, *response);
  }

  grpc::Status PostStopContainerHook(ServerContext*, const ContainerRequest* request,
                                     ContainerResponse* response) override {
    return echo_only(*request, *response);
  }

 private:
  static grpc::Status echo_only(const ContainerRequest& request, ContainerResponse& response) {
    echo(request, response);
    return grpc::Status::OK;
  }

  void adjust(hook::Trigger trigger, const ContainerRequest& request, ContainerResponse& response) {
    if (!request.has_pod()) return;
    const log::Patience patience = daemon_.calls().log_patience();
    const auto sandbox = hook::SandboxDescription::from_message(request.pod(), request.pod_labels(),
                                                                request.pod_annotations(), request.cgroup_parent());
    const wire::Resources& asked = request.resources();
    const auto resources =
        hook::Resources::from_message(asked.shares(), asked.quota(), asked.period(), asked.memory(), asked.cpus());
    const std::string& name = request.container().name();
    const hook::Desired desired =
        trigger == hook::Trigger::update_container
            ? daemon_.calls().update_container(sandbox, {.name = name}, resources)
            : daemon_.calls().create_container(sandbox, {.name = name, .resources = resources});
    put_desired(desired, response);
    if (!desired.mounts.empty()) {
      log::warning(
          "unsupported: pod {}/{}: the runtime proxy cannot mount HAMi-core's library, so the image must have it",
          request.pod().namespace_(), request.pod().name());
    }
    if (!desired.devices.empty()) {
      log::warning("unsupported: pod {}/{}: the runtime proxy cannot add RDMA devices", request.pod().namespace_(),
                   request.pod().name());
    }
    daemon_.request_pod_list();
  }

  hook::Daemon& daemon_;
};

}  // namespace

std::unique_ptr<grpc::Service> make_hook_service(hook::Daemon& daemon) { return std::make_unique<HookService>(daemon); }

}  // namespace koord::proxy
