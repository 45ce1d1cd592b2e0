#pragma once

#include "hook/serve/calls.hpp"

namespace koord::hook {

/// What a runtime passes to a plugin that it has launched.
struct PluginConfig {
  /// Flags of `hook serve`.
  std::vector<std::string> arguments;
  std::optional<int> event_mask;
  std::string runtime;  // "containerd 1.7.24"

  /// From the payload of Configure. Throws a bad-input Error.
  static PluginConfig decode(std::string_view payload);
};

/// Answers the calls of one NRI link: bytes in, bytes out.
class NriPlugin {
 public:
  explicit NriPlugin(const Hooks& hooks) : hooks_(hooks) {}

  Answer answer(std::string_view method, std::string_view payload);

  bool is_synchronized() const { return is_synchronized_; }
  const std::string& runtime() const { return runtime_; }

 private:
  const Hooks& hooks_;
  std::string runtime_;
  bool is_synchronized_ = false;
  bool has_warned_ = false;
  std::map<std::string, RunningPod> inventory_;  // by sandbox id, while Synchronize comes in parts
  std::set<std::string> running_sandboxes_;

  Answer configure(std::string_view payload);
  Answer synchronize(std::string_view payload);
  std::vector<RunningPod> take_inventory();
};

}  // namespace koord::hook
