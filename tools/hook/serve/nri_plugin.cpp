#include "hook/serve/nri_plugin.hpp"

#include <fmt/core.h>
#include <strings.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "doc/read.hpp"
#include "nri.pb.h"

namespace koord::hook {
namespace {

enum Event {
  run_sandbox = 1,
  stop_sandbox = 2,
  remove_sandbox = 3,
  create = 4,
  post_start = 7,
  update = 8,
  post_update = 9,
  remove = 11
};
constexpr std::string_view event_names[] = {"RunPodSandbox",      "StopPodSandbox",      "RemovePodSandbox",
                                            "CreateContainer",    "PostCreateContainer", "StartContainer",
                                            "PostStartContainer", "UpdateContainer",     "PostUpdateContainer",
                                            "StopContainer",      "RemoveContainer"};
constexpr int stopped_state = 4;

constexpr int mask_of(std::initializer_list<int> events) {
  int mask = 0;
  for (const int event : events) mask |= 1 << (event - 1);
  return mask;
}

/// 0 if there is none of that name.
int event_named(std::string_view name) {
  for (int event = 1; const std::string_view known : event_names) {
    if (known.size() == name.size() && ::strncasecmp(known.data(), name.data(), name.size()) == 0) return event;
    ++event;
  }
  return 0;
}

/// Holds one call's messages, most often without allocating.
class Scratch {
 public:
  template <typename Message>
  Message& make() {
    return *google::protobuf::Arena::CreateMessage<Message>(&arena_);
  }

 private:
  alignas(8) char block_[16 << 10];
  google::protobuf::Arena arena_{block_, sizeof block_};
};

Sandbox sandbox_of(const nri::Pod& pod) {
  Sandbox sandbox = decode_sandbox(pod, pod.labels(), pod.annotations(), pod.on_linux().cgroup_parent());
  sandbox.id = pod.id();
  sandbox.pod.is_kata = pod.runtime_handler().starts_with("kata");
  sandbox.pod.sandbox_name = host::name_in_cgroups_path(pod.on_linux().cgroups_path()).value_or("");
  return sandbox;
}

Resources resources_of(const nri::Resources& resources) {
  const nri::Resources::Cpu& cpu = resources.cpu();
  return decode_resources(cpu.shares().value(), cpu.quota().value(), resources.memory().limit().value(), cpu.cpus());
}

RuntimeContainer container_of(const nri::Container& container) {
  return {container.id(), container.name(),
          host::name_in_cgroups_path(container.on_linux().cgroups_path()).value_or(""),
          resources_of(container.on_linux().resources())};
}

/// NRI has no way to clear a cpuset.
bool sets_cpus(const Wishes& wishes) { return wishes.cpus && !wishes.cpus->value.empty(); }
bool sets_resources(const Wishes& wishes) {
  return wishes.shares || wishes.quota || wishes.memory || sets_cpus(wishes);
}

void put_resources(const Wishes& wishes, nri::Resources& resources) {
  if (wishes.shares) resources.mutable_cpu()->mutable_shares()->set_value(wishes.shares->value);
  if (wishes.quota) resources.mutable_cpu()->mutable_quota()->set_value(wishes.quota->value);
  if (wishes.memory) resources.mutable_memory()->mutable_limit()->set_value(wishes.memory->value);
  if (sets_cpus(wishes)) resources.mutable_cpu()->set_cpus(wishes.cpus->value.text());
}

void add_update(nri::Updates& reply, const std::string& id, const Wishes& wishes, bool ignore_failure) {
  if (!sets_resources(wishes)) return;
  nri::Update& update = *reply.add_updates();
  update.set_container_id(id);
  update.set_ignore_failure(ignore_failure);
  nri::Resources& resources = *update.mutable_on_linux()->mutable_resources();
  put_resources(wishes, resources);
  // At creation the runtime does this itself. A limit above the old one for swap would be refused.
  if (wishes.memory) resources.mutable_memory()->mutable_swap()->set_value(wishes.memory->value);
}

std::string creation_reply(const Wishes& wishes, nri::Creation& reply) {
  if (sets_resources(wishes))
    put_resources(wishes, *reply.mutable_adjustment()->mutable_on_linux()->mutable_resources());
  for (const Wish<Variable>& wish : wishes.environment) {
    nri::Entry& entry = *reply.mutable_adjustment()->add_environment();
    entry.set_key(wish.value.name);
    entry.set_value(wish.value.value);
  }
  for (const Mount& wish : wishes.mounts) {
    nri::Creation::Mount& mount = *reply.mutable_adjustment()->add_mounts();
    mount.set_destination(wish.destination);
    mount.set_type("bind");
    mount.set_source(wish.source);
    mount.add_options("rbind");
  }
  return reply.SerializeAsString();
}

std::string take_event(const Hooks& hooks, int event, const nri::Pod& pod, const nri::Container& container) {
  if (event == run_sandbox) hooks.agent.start_sandbox(sandbox_of(pod));
  if (event == stop_sandbox || event == remove_sandbox) hooks.agent.stop_sandbox(pod.uid(), pod.id());
  if (event == remove) hooks.agent.remove_container(pod.uid(), container.id());
  // Other pods must leave or may take this one's CPUs, and a container has processes for a cookie once it has started.
  if (event == run_sandbox || event == stop_sandbox || event == post_start) hooks.wake(false);
  if (event == post_update) hooks.wake(true);
  return "";
}

}  // namespace

PluginConfig PluginConfig::decode(std::string_view payload) {
  nri::Configuration request;
  if (!request.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    throw Error::bad_input("the runtime's Configure request cannot be decoded");
  }
  PluginConfig config{.runtime = fmt::format("{} {}", request.runtime_name(), request.runtime_version())};
  const auto take = [&](const doc::Field& root) {
    root.allow_only({"args", "events"});
    config.arguments = root["args"].strings();
    for (const doc::Field name : root["events"].items()) {
      const int event = event_named(name.string());
      if (event == 0) name.fail("is not an NRI event", did_you_mean(name.string(), event_names));
      config.event_mask = config.event_mask.value_or(0) | mask_of({event});
    }
  };
  doc::read_text_stream(request.config(), "the plugin's config", {.on_document = take});
  return config;
}

Answer NriPlugin::answer(std::string_view method, std::string_view payload) {
  if (method == "Configure") return configure(payload);
  if (method == "Synchronize") return synchronize(payload);
  if (method == "Shutdown") return {};
  if (!is_synchronized_ && !std::exchange(has_warned_, true)) {
    log::warning("NRI: the runtime has not told of the pods that ran before us; only a list of pods can");
  }
  Scratch scratch;
  if (method == "StateChange") {
    auto& change = scratch.make<nri::StateChange>();
    return answer_with(payload, change,
                       [&] { return take_event(hooks_, change.event(), change.pod(), change.container()); });
  }
  const int event = event_named(method);
  if (event == 0) return {CallStatus::unimplemented, fmt::format("there is no method {}", method)};
  auto& request = scratch.make<nri::Request>();
  return answer_with(payload, request, [&] {
    if (event == create) {
      return creation_reply(hooks_.agent.create_container(sandbox_of(request.pod()), container_of(request.container())),
                            scratch.make<nri::Creation>());
    }
    if (event != update) return take_event(hooks_, event, request.pod(), request.container());
    auto& reply = scratch.make<nri::Updates>();
    add_update(reply, request.container().id(),
               hooks_.agent.update_container(sandbox_of(request.pod()), container_of(request.container()),
                                             resources_of(request.requested())),
               false);
    return reply.SerializeAsString();
  });
}

Answer NriPlugin::configure(std::string_view payload) {
  try {
    const PluginConfig config = PluginConfig::decode(payload);
    runtime_ = config.runtime;
    nri::Subscription reply;
    reply.set_events(config.event_mask.value_or(
        mask_of({run_sandbox, stop_sandbox, remove_sandbox, create, post_start, update, post_update, remove})));
    return {CallStatus::ok, reply.SerializeAsString()};
  } catch (const Error& error) {
    return {CallStatus::malformed, error.what()};
  }
}

Answer NriPlugin::synchronize(std::string_view payload) {
  nri::Inventory part;
  return answer_with(payload, part, [&] {
    const auto require = [](bool is_decoded) {
      if (!is_decoded) throw Error::bad_input("a pod or a container cannot be decoded");
    };
    for (nri::Pod pod; const std::string& bytes : part.pods()) {
      require(pod.ParseFromString(bytes));
      RunningPod& running = inventory_[pod.id()];
      running.sandbox = sandbox_of(pod);
      running.quota = pod.on_linux().resources().cpu().quota().value();
      if (pod.pid() != 0) running_sandboxes_.insert(pod.id());
    }
    for (nri::Container container; const std::string& bytes : part.containers()) {
      require(container.ParseFromString(bytes));
      if (container.state() == stopped_state) continue;
      RunningPod& running = inventory_[container.sandbox_id()];
      running.containers.push_back(container_of(container));
      running.environments.emplace_back(container.environment().begin(), container.environment().end());
      running_sandboxes_.insert(container.sandbox_id());
    }
    nri::Updates reply;
    reply.set_more(part.more());
    if (part.more()) return reply.SerializeAsString();
    for (const auto& [id, wishes] : hooks_.agent.synchronize(take_inventory())) add_update(reply, id, wishes, true);
    is_synchronized_ = true;
    return reply.SerializeAsString();
  });
}

/// A runtime also lists the sandboxes that have stopped and are not yet removed.
std::vector<RunningPod> NriPlugin::take_inventory() {
  std::vector<RunningPod> pods;
  for (const std::string& id : std::exchange(running_sandboxes_, {})) pods.push_back(std::move(inventory_[id]));
  inventory_.clear();
  return pods;
}

}  // namespace koord::hook
