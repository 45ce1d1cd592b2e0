#include "rpc/device_plugin/rpc.hpp"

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

using namespace std::chrono_literals;
using grpc::ServerContext;
using grpc::Status;
namespace api = v1beta1;

class Rpc::Service final : public api::DevicePlugin::Service {
 public:
  explicit Service(Offer offered) : offer(std::move(offered)) {}

  Status GetDevicePluginOptions(ServerContext*, const api::Nothing*, api::Abilities* abilities) override {
    abilities->set_has_preferences(true);
    return Status::OK;
  }

  Status ListAndWatch(ServerContext* context, const api::Nothing*,
                      grpc::ServerWriter<api::DeviceList>* stream) override {
    std::unique_lock lock(mutex);
    ++watchers;
    for (std::uint64_t sent = 0; !stopping && !context->IsCancelled();) {
      if (sent == revision) {
        changed.wait_for(lock, 200ms);  // a cancelled call wakes nobody
        continue;
      }
      sent = revision;
      const bool health = healthy;
      lock.unlock();
      const bool written = stream->Write(device_list(health));
      lock.lock();
      if (!written) break;
    }
    --watchers;
    return Status::OK;
  }

  /// All devices are alike, so any will do.
  Status GetPreferredAllocation(ServerContext*, const api::Choices* choices, api::DeviceSets* sets) override {
    for (const api::Choices::Choice& choice : choices->containers()) {
      api::DeviceSet& chosen = *sets->add_containers();
      std::set<std::string_view> taken;
      for (const std::string& id : choice.required()) {
        if (taken.insert(id).second) chosen.add_ids(id);
      }
      for (const std::string& id : choice.available()) {
        if (chosen.ids_size() < choice.size() && taken.insert(id).second) chosen.add_ids(id);
      }
    }
    return Status::OK;
  }

  /// Health is not asked again: the kubelet has done so, and a refusal here would fail the pod for good.
  Status Allocate(ServerContext*, const api::DeviceSets* sets, api::Grants* grants) override {
    for (const api::DeviceSet& set : sets->containers()) {
      if (Status known = check_known(set); !known.ok()) return known;
      grants->add_containers();
    }
    return Status::OK;
  }

  Status PreStartContainer(ServerContext*, const api::DeviceSet* set, api::Nothing*) override {
    return check_known(*set);
  }

  const Offer offer;
  std::unique_ptr<grpc::Server> server;
  std::mutex mutex;  // guards what follows
  std::condition_variable changed;
  bool healthy = true;
  std::uint64_t revision = 1;
  int watchers = 0;
  bool stopping = false;
  bool may_announce = true;
  grpc::ClientContext* announcing = nullptr;

 private:
  api::DeviceList device_list(bool health) const {
    api::DeviceList list;
    for (std::int64_t i = 0; i < offer.devices; ++i) {
      api::DeviceList::Device& device = *list.add_devices();
      device.set_id(Offer::device_id(i));
      device.set_health(health ? "Healthy" : "Unhealthy");
    }
    return list;
  }

  Status check_known(const api::DeviceSet& set) const {
    for (const std::string& id : set.ids()) {
      if (!offer.has_device(id))
        return {grpc::INVALID_ARGUMENT, fmt::format("{} has no device \"{}\"", offer.resource_name, id)};
    }
    return Status::OK;
  }
};

Rpc::Rpc(Offer offer) : service_(std::make_unique<Service>(std::move(offer))) {
  service_->server = grpc::ServerBuilder().RegisterService(service_.get()).BuildAndStart();
  if (!service_->server) throw Error::could_not_run("cannot start the gRPC server");
}

Rpc::~Rpc() {
  std::unique_lock lock(service_->mutex);
  service_->stopping = true;
  service_->changed.notify_all();
  lock.unlock();
  service_->server->Shutdown(std::chrono::system_clock::now() + 500ms);
  service_->server.reset();
}

void Rpc::serve(Descriptor connection) { grpc::AddInsecureChannelFromFd(service_->server.get(), connection.release()); }

void Rpc::set_healthy(bool healthy) {
  const std::scoped_lock lock(service_->mutex);
  if (std::exchange(service_->healthy, healthy) != healthy) ++service_->revision;
  service_->changed.notify_all();
}

void Rpc::resend() {
  const std::scoped_lock lock(service_->mutex);
  ++service_->revision;
  service_->changed.notify_all();
}

int Rpc::watchers() const {
  const std::scoped_lock lock(service_->mutex);
  return service_->watchers;
}

std::optional<std::string> Rpc::announce(Descriptor connection) {
  api::Announcement announcement;
  announcement.set_version("v1beta1");
  announcement.set_socket_name(service_->offer.socket_name);
  announcement.set_resource_name(service_->offer.resource_name);
  announcement.mutable_abilities()->set_has_preferences(true);
  grpc::ChannelArguments arguments;
  arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, "localhost");
  const auto kubelet =
      api::Registration::NewStub(grpc::CreateCustomInsecureChannelFromFd("kubelet", connection.release(), arguments));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + 15s);  // the kubelet gives its call back 10

  std::unique_lock lock(service_->mutex);
  if (!service_->may_announce) return "stopping";
  service_->announcing = &context;
  lock.unlock();
  api::Nothing nothing;
  const Status status = kubelet->Register(&context, announcement, &nothing);
  lock.lock();
  service_->announcing = nullptr;
  return status.ok() ? std::nullopt : std::optional(status.error_message());
}

void Rpc::cancel_announcing() {
  const std::scoped_lock lock(service_->mutex);
  service_->may_announce = false;
  if (service_->announcing != nullptr) service_->announcing->TryCancel();
}

}  // namespace koord::device_plugin
