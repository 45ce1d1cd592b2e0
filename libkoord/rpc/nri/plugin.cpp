#include "rpc/nri/plugin.hpp"

#include "base/log.hpp"
#include "rpc/nri/messages.hpp"

namespace koord::nri {
namespace {

constexpr int container_created = 1;
constexpr int container_stopped = 4;

/// Answers with the bytes that `handle` returns for the request in `payload`, or with the Error that it throws.
template <typename Request, typename Handle>
Answer answer_with(std::string_view payload, RequestDecoder<Request>& decoder, Handle handle) {
  const std::shared_ptr<const Request> request = decoder.decode(payload);
  if (!request) return {Answer::Code::invalid_argument, "the request cannot be decoded"};
  try {
    return {Answer::Code::ok, handle(*request)};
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

std::string answer_event(hook::Daemon& daemon, Event event, const wire::EventRequest& request) {
  if (event == Event::create_container) {
    wire::CreateContainerResponse response;
    put_adjustment(daemon.calls().create_container(sandbox_of(request.pod()), container_of(request.container())),
                   response);
    return response.SerializeAsString();
  }
  if (event == Event::update_container) {
    const hook::Desired desired = daemon.calls().update_container(
        sandbox_of(request.pod()), container_of(request.container()), resources_of(request.requested()));
    wire::UpdatesResponse response;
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

Answer Plugin::answer(std::string_view method, std::string_view payload) {
  if (method == "Configure") return configure(payload);
  if (method == "Synchronize") return synchronize(payload);
  if (method == "Shutdown") return {};
  if (!is_synchronized_ && !std::exchange(has_warned_, true)) {
    log::warning("NRI: the runtime has not told of the pods that ran before us; only a list of pods can");
  }
  if (method == "StateChange") {
    return answer_with(payload, changes_, [&](const wire::StateChangeEvent& change) {
      take_event(daemon_, static_cast<Event>(change.event()), change.pod(), change.container());
      return "";
    });
  }
  const std::optional<Event> event = event_named(method);
  if (!event) return {Answer::Code::unimplemented, "there is no such method"};
  return answer_with(payload, requests_,
                     [&](const wire::EventRequest& request) { return answer_event(daemon_, *event, request); });
}

Answer Plugin::configure(std::string_view payload) {
  try {
    const PluginConfig config = config_of(payload);
    runtime_ = config.runtime;
    if (config.request_timeout) daemon_.calls().set_request_timeout(*config.request_timeout);
    wire::ConfigureResponse response;
    response.set_events(config.event_mask);
    return {Answer::Code::ok, response.SerializeAsString()};
  } catch (const Error& error) {
    return {Answer::Code::invalid_argument, error.what()};
  }
}

Answer Plugin::synchronize(std::string_view payload) {
  RequestDecoder<wire::SynchronizeRequest> decoder;
  return answer_with(payload, decoder, [&](const wire::SynchronizeRequest& part) {
    for (const std::string& bytes : part.pods()) {
      const auto pod = decode_part<wire::PodSandbox>(bytes);
      hook::RunningPod& running = listed_pods_[pod.id()];
      running.sandbox = hook::Sandbox::decode(sandbox_of(pod));
      running.quota = pod.on_linux().resources().cpu().quota().value();
      if (pod.pid() != 0) running_sandboxes_.insert(pod.id());
    }
    for (const std::string& bytes : part.containers()) {
      const auto container = decode_part<wire::Container>(bytes);
      if (container.state() == container_stopped) continue;
      hook::RuntimeContainer live = container_of(container);
      live.is_starting = container.state() == container_created;
      live.environment.assign(container.environment().begin(), container.environment().end());
      for (const auto& device : container.on_linux().devices()) live.device_paths.push_back(device.path());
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
