#include "rpc/nri/plugin.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "doc/read.hpp"
#include "rpc/nri/messages.hpp"

namespace koord::nri {
namespace {

/// NRI's numbers.
enum class Event {
  run_pod_sandbox = 1,
  stop_pod_sandbox = 2,
  remove_pod_sandbox = 3,
  create_container = 4,
  post_create_container = 5,
  start_container = 6,
  post_start_container = 7,
  update_container = 8,
  post_update_container = 9,
  stop_container = 10,
  remove_container = 11,
};

struct EventName {
  Event event;
  std::string_view name;
  bool is_taken_by_default;
};

constexpr EventName event_names[] = {{Event::run_pod_sandbox, "RunPodSandbox", true},
                                     {Event::stop_pod_sandbox, "StopPodSandbox", true},
                                     {Event::remove_pod_sandbox, "RemovePodSandbox", true},
                                     {Event::create_container, "CreateContainer", true},
                                     {Event::post_create_container, "PostCreateContainer", false},
                                     {Event::start_container, "StartContainer", false},
                                     {Event::post_start_container, "PostStartContainer", true},
                                     {Event::update_container, "UpdateContainer", true},
                                     {Event::post_update_container, "PostUpdateContainer", true},
                                     {Event::stop_container, "StopContainer", false},
                                     {Event::remove_container, "RemoveContainer", true}};
constexpr int container_created = 1;
constexpr int container_stopped = 4;

int mask_of(Event event) { return 1 << (static_cast<int>(event) - 1); }

int default_event_mask() {
  int mask = 0;
  for (const EventName& row : event_names) {
    if (row.is_taken_by_default) mask |= mask_of(row.event);
  }
  return mask;
}

std::optional<Event> event_named(std::string_view name) {
  for (const EventName& row : event_names) {
    if (row.name.size() == name.size() && ::strncasecmp(row.name.data(), name.data(), name.size()) == 0)
      return row.event;
  }
  return std::nullopt;
}

Event decode_event(const doc::Field& name) {
  if (const std::optional<Event> event = event_named(name.string())) return *event;
  std::vector<std::string_view> known;
  for (const EventName& row : event_names) known.push_back(row.name);
  name.fail("is not an NRI event", did_you_mean(name.string(), known));
}

/// Holds one call's messages, most often without allocating.
class CallArena {
 public:
  template <typename Message>
  Message& make() {
    return *google::protobuf::Arena::Create<Message>(&arena_);
  }

 private:
  alignas(8) char block_[16 << 10];
  google::protobuf::Arena arena_{block_, sizeof block_};
};

/// Decodes `payload` into `request`, and answers with the bytes that `handle` returns or the Error that it throws.
template <typename Request, typename Handle>
Answer answer_with(std::string_view payload, Request& request, Handle handle) {
  if (!request.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    return {Answer::Code::invalid_argument, "the request cannot be decoded"};
  }
  try {
    return {Answer::Code::ok, handle()};
  } catch (const Error& error) {
    return {Answer::Code::unknown, error.what()};
  }
}

/// For the events whose response is empty.
void take_event(hook::Daemon& daemon, Event event, const wire::PodSandbox& pod, const wire::Container& container) {
  switch (event) {
    case Event::run_pod_sandbox:
      daemon.calls().run_pod_sandbox(sandbox_of(pod));
      daemon.request_pass();  // other pods must leave this one's CPUs
      break;
    case Event::stop_pod_sandbox:
      daemon.calls().stop_pod_sandbox(pod.uid(), pod.id());
      daemon.request_pass();  // other pods may take them
      break;
    case Event::remove_pod_sandbox: daemon.calls().stop_pod_sandbox(pod.uid(), pod.id()); break;
    case Event::post_start_container:
      daemon.calls().container_has_started(container_of(container).cgroup_name);
      daemon.request_pass();  // it now has processes for a cookie
      break;
    case Event::post_update_container: daemon.request_pod_list(); break;
    case Event::remove_container: daemon.calls().remove_container(pod.uid(), container.id()); break;
    default: break;
  }
}

std::string answer_event(hook::Daemon& daemon, Event event, const wire::EventRequest& request, CallArena& arena) {
  if (event == Event::create_container) {
    auto& response = arena.make<wire::CreateContainerResponse>();
    put_adjustment(daemon.calls().create_container(sandbox_of(request.pod()), container_of(request.container())),
                   response);
    return response.SerializeAsString();
  }
  if (event == Event::update_container) {
    const hook::Desired desired = daemon.calls().update_container(
        sandbox_of(request.pod()), container_of(request.container()), resources_of(request.requested()));
    auto& response = arena.make<wire::UpdatesResponse>();
    add_update(request.container().id(), desired, false, response);
    return response.SerializeAsString();
  }
  take_event(daemon, event, request.pod(), request.container());
  return "";
}

template <typename Message>
Message decode_part(const std::string& bytes) {
  Message message;
  if (!message.ParseFromString(bytes)) throw Error::bad_input("a pod or a container cannot be decoded");
  return message;
}

}  // namespace

PluginConfig PluginConfig::decode(std::string_view payload) {
  wire::ConfigureRequest request;
  if (!request.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    throw Error::bad_input("the runtime's Configure request cannot be decoded");
  }
  PluginConfig config{.runtime = fmt::format("{} {}", request.runtime_name(), request.runtime_version())};
  if (const std::int64_t timeout = request.request_timeout_milliseconds(); timeout > 0) {
    config.request_timeout = std::chrono::milliseconds(std::min<std::int64_t>(timeout, 60'000));
  }
  const auto take = [&](const doc::Field& root) {
    root.allow_only({"args", "events"});
    config.arguments = root["args"].strings();
    for (const doc::Field name : root["events"].items()) {
      config.event_mask = config.event_mask.value_or(0) | mask_of(decode_event(name));
    }
  };
  doc::read_text_stream(request.config(), "the plugin's config", {.on_document = take});
  return config;
}

Answer Plugin::answer(std::string_view method, std::string_view payload) {
  if (method == "Configure") return configure(payload);
  if (method == "Synchronize") return synchronize(payload);
  if (method == "Shutdown") return {};
  if (!is_synchronized_ && !std::exchange(has_warned_, true)) {
    log::warning("NRI: the runtime has not told of the pods that ran before us; only a list of pods can");
  }
  CallArena arena;
  if (method == "StateChange") {
    auto& change = arena.make<wire::StateChangeEvent>();
    return answer_with(payload, change, [&] {
      take_event(daemon_, static_cast<Event>(change.event()), change.pod(), change.container());
      return "";
    });
  }
  const std::optional<Event> event = event_named(method);
  if (!event) return {Answer::Code::unimplemented, "there is no such method"};
  auto& request = arena.make<wire::EventRequest>();
  return answer_with(payload, request, [&] { return answer_event(daemon_, *event, request, arena); });
}

Answer Plugin::configure(std::string_view payload) {
  try {
    const PluginConfig config = PluginConfig::decode(payload);
    runtime_ = config.runtime;
    if (config.request_timeout) daemon_.calls().set_request_timeout(*config.request_timeout);
    wire::ConfigureResponse response;
    response.set_events(config.event_mask.value_or(default_event_mask()));
    return {Answer::Code::ok, response.SerializeAsString()};
  } catch (const Error& error) {
    return {Answer::Code::invalid_argument, error.what()};
  }
}

Answer Plugin::synchronize(std::string_view payload) {
  wire::SynchronizeRequest part;
  return answer_with(payload, part, [&] {
    for (const std::string& bytes : part.pods()) {
      const auto pod = decode_part<wire::PodSandbox>(bytes);
      hook::RunningPod& running = listed_pods_[pod.id()];
      running.sandbox = sandbox_of(pod);
      running.quota = pod.on_linux().resources().cpu().quota().value();
      if (pod.pid() != 0) running_sandboxes_.insert(pod.id());
    }
    for (const std::string& bytes : part.containers()) {
      const auto container = decode_part<wire::Container>(bytes);
      if (container.state() == container_stopped) continue;
      hook::RuntimeContainer live = container_of(container);
      live.is_starting = container.state() == container_created;
      live.environment.assign(container.environment().begin(), container.environment().end());
      listed_pods_[container.sandbox_id()].containers.push_back(std::move(live));
      running_sandboxes_.insert(container.sandbox_id());
    }
    wire::UpdatesResponse response;
    response.set_more(part.more());
    if (part.more()) return response.SerializeAsString();
    for (const auto& [id, desired] : daemon_.calls().synchronize(take_running_pods())) {
      add_update(id, desired, true, response);
    }
    is_synchronized_ = true;
    return response.SerializeAsString();
  });
}

/// A runtime also lists the sandboxes that have stopped and are not yet removed.
std::vector<hook::RunningPod> Plugin::take_running_pods() {
  std::vector<hook::RunningPod> pods;
  for (const std::string& id : running_sandboxes_) pods.push_back(std::move(listed_pods_[id]));
  running_sandboxes_.clear();
  listed_pods_.clear();
  return pods;
}

}  // namespace koord::nri
