// The kubelet's side of these calls is in pkg/kubelet/cm/devicemanager/plugin/v1beta1.

#include "rpc/device_plugin/plugin_service.hpp"

#include <fmt/core.h>
#include <grpcpp/create_channel_posix.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_posix.h>

#include <condition_variable>
#include <mutex>
#include <set>

#include "device_plugin.grpc.pb.h"

namespace koord::device_plugin {
namespace {

namespace api = v1beta1;

/// The reply to GetDevicePluginOptions names our resource under this key, by which instances know each other.
constexpr char resource_metadata_key[] = "koordctl-resource";

std::shared_ptr<grpc::Channel> channel_over(Descriptor connection) {
  grpc::ChannelArguments arguments;
  arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, "localhost");
  return grpc::CreateCustomInsecureChannelFromFd("unix", connection.release(), arguments);
}

}  // namespace

class PluginService::Handlers final : public api::DevicePlugin::Service {
 public:
  explicit Handlers(PluginOptions given) : options(std::move(given)) {}

  grpc::Status GetDevicePluginOptions(grpc::ServerContext* context, const api::Empty*,
                                      api::DevicePluginOptions* reply) override {
    context->AddTrailingMetadata(resource_metadata_key, options.resource_name);
    reply->set_get_preferred_allocation_available(true);
    return grpc::Status::OK;
  }

  grpc::Status ListAndWatch(grpc::ServerContext* context, const api::Empty*,
                            grpc::ServerWriter<api::DeviceList>* stream) override {
    std::unique_lock lock(mutex);
    ++watchers;
    std::uint64_t sent_revision = 0;
    while (!is_stopping && !context->IsCancelled()) {
      if (sent_revision == revision) {
        changed.wait_for(lock, std::chrono::milliseconds(200));  // a cancelled call wakes nobody
        continue;
      }
      sent_revision = revision;
      const bool healthy = is_healthy;
      lock.unlock();
      const bool is_written = stream->Write(device_list(healthy));
      lock.lock();
      if (!is_written) break;
    }
    --watchers;
    return grpc::Status::OK;
  }

  /// All devices are alike, so any will do.
  grpc::Status GetPreferredAllocation(grpc::ServerContext*, const api::PreferredAllocationRequest* request,
                                      api::DevicesByContainer* reply) override {
    for (const api::PreferredAllocationRequest::Container& container : request->containers()) {
      api::DeviceIds& chosen = *reply->add_containers();
      std::set<std::string_view> taken;
      const auto choose = [&](const std::string& id) {
        const bool is_new = taken.insert(id).second;
        if (is_new) chosen.add_ids(id);
      };
      for (const std::string& id : container.must_include()) choose(id);
      for (const std::string& id : container.available()) {
        if (chosen.ids_size() < container.size()) choose(id);
      }
    }
    return grpc::Status::OK;
  }

  /// Health is not asked again: the kubelet has done so, and a refusal here would fail the pod for good.
  grpc::Status Allocate(grpc::ServerContext*, const api::DevicesByContainer* request,
                        api::AllocateResponse* reply) override {
    for (const api::DeviceIds& devices : request->containers()) {
      if (grpc::Status known = check_known(devices); !known.ok()) return known;
      reply->add_containers();
    }
    return grpc::Status::OK;
  }

  grpc::Status PreStartContainer(grpc::ServerContext*, const api::DeviceIds* devices, api::Empty*) override {
    return check_known(*devices);
  }

  const PluginOptions options;
  std::unique_ptr<grpc::Server> server;
  std::mutex mutex;  // guards what follows
  std::condition_variable changed;
  bool is_healthy = true;
  std::uint64_t revision = 1;  // rises whenever the devices are to be sent again
  int watchers = 0;
  bool is_stopping = false;
  bool may_register = true;
  grpc::ClientContext* registration = nullptr;  // the one under way

 private:
  api::DeviceList device_list(bool healthy) const {
    api::DeviceList list;
    for (std::int64_t i = 0; i < options.devices; ++i) {
      api::DeviceList::Device& device = *list.add_devices();
      device.set_id(PluginOptions::device_id(i));
      device.set_health(healthy ? "Healthy" : "Unhealthy");
    }
    return list;
  }

  grpc::Status check_known(const api::DeviceIds& devices) const {
    for (const std::string& id : devices.ids()) {
      if (options.has_device(id)) continue;
      return {grpc::INVALID_ARGUMENT, fmt::format("{} has no device \"{}\"", options.resource_name, id)};
    }
    return grpc::Status::OK;
  }
};

PluginService::PluginService(PluginOptions options) : handlers_(std::make_unique<Handlers>(std::move(options))) {
  handlers_->server = grpc::ServerBuilder().RegisterService(handlers_.get()).BuildAndStart();
  if (!handlers_->server) throw Error::could_not_run("cannot start the gRPC server");
}

PluginService::~PluginService() {
  std::unique_lock lock(handlers_->mutex);
  handlers_->is_stopping = true;
  handlers_->changed.notify_all();
  lock.unlock();
  handlers_->server->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(500));
  handlers_->server.reset();
}

void PluginService::serve(Descriptor connection) {
  grpc::AddInsecureChannelFromFd(handlers_->server.get(), connection.release());
}

void PluginService::set_healthy(bool healthy) {
  const std::scoped_lock lock(handlers_->mutex);
  if (handlers_->is_healthy == healthy) return;
  handlers_->is_healthy = healthy;
  ++handlers_->revision;
  handlers_->changed.notify_all();
}

void PluginService::resend() {
  const std::scoped_lock lock(handlers_->mutex);
  ++handlers_->revision;
  handlers_->changed.notify_all();
}

bool PluginService::is_watched() const {
  const std::scoped_lock lock(handlers_->mutex);
  return handlers_->watchers > 0;
}

std::optional<std::string> PluginService::register_with_kubelet(Descriptor connection) {
  api::RegisterRequest request;
  request.set_version("v1beta1");
  request.set_endpoint(handlers_->options.socket_name);
  request.set_resource_name(handlers_->options.resource_name);
  request.mutable_options()->set_get_preferred_allocation_available(true);
  const auto kubelet = api::Registration::NewStub(channel_over(std::move(connection)));
  grpc::ClientContext context;
  // The kubelet gives its call back 10 seconds.
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(15));

  std::unique_lock lock(handlers_->mutex);
  if (!handlers_->may_register) return "stopping";
  handlers_->registration = &context;
  lock.unlock();
  api::Empty reply;
  const grpc::Status status = kubelet->Register(&context, request, &reply);
  lock.lock();
  handlers_->registration = nullptr;
  if (status.ok()) return std::nullopt;
  return status.error_message();
}

void PluginService::cancel_registering() {
  const std::scoped_lock lock(handlers_->mutex);
  handlers_->may_register = false;
  if (handlers_->registration != nullptr) handlers_->registration->TryCancel();
}

bool PluginService::is_other_instance(Descriptor connection) const {
  const auto plugin = api::DevicePlugin::NewStub(channel_over(std::move(connection)));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(5));
  api::DevicePluginOptions reply;
  if (!plugin->GetDevicePluginOptions(&context, api::Empty(), &reply).ok()) return false;
  const auto& metadata = context.GetServerTrailingMetadata();
  const auto resource = metadata.find(resource_metadata_key);
  return resource != metadata.end() && resource->second == handlers_->options.resource_name;
}

}  // namespace koord::device_plugin
