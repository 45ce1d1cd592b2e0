#include "rpc/nri/plugin_config.hpp"

#include <strings.h>

#include "base/text.hpp"
#include "doc/read.hpp"

namespace koord::nri {
namespace {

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

int mask_of(Event event) { return 1 << (static_cast<int>(event) - 1); }

int default_event_mask() {
  int mask = 0;
  for (const EventName& row : event_names) {
    if (row.is_taken_by_default) mask |= mask_of(row.event);
  }
  return mask;
}

Event decode_event(const doc::Field& name) {
  if (const std::optional<Event> event = event_named(name.string())) return *event;
  std::vector<std::string_view> known;
  for (const EventName& row : event_names) known.push_back(row.name);
  name.fail("is not an NRI event", did_you_mean(name.string(), known));
}

}  // namespace

std::optional<Event> event_named(std::string_view name) {
  for (const EventName& row : event_names) {
    if (row.name.size() == name.size() && ::strncasecmp(row.name.data(), name.data(), name.size()) == 0)
      return row.event;
  }
  return std::nullopt;
}

PluginConfig PluginConfig::decode(std::string_view text) {
  PluginConfig config;
  const auto take = [&](const doc::Field& root) {
    root.allow_only({"args", "events"});
    config.arguments = root["args"].strings();
    for (const doc::Field name : root["events"].items()) {
      config.event_mask |= mask_of(decode_event(name));
    }
  };
  doc::read_text_stream(text, "the plugin's config", {.on_document = take});
  if (config.event_mask == 0) config.event_mask = default_event_mask();
  return config;
}

}  // namespace koord::nri
