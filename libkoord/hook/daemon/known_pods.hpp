#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <unordered_map>

#include "hook/daemon/runtime_objects.hpp"

namespace koord::hook {

/// The pods of a list, with what a runtime has told of them and of others. A list has the spec and the latest labels,
/// but lags behind; a runtime has the ids at once.
class KnownPods {
 public:
  void set_listed(std::vector<Pod> pods);

  /// Each returns whether the CPU pools may have changed.
  bool add(Sandbox sandbox);
  bool remove(const std::string& uid, const std::string& sandbox_id);
  /// Replaces the pod's container of that name. A quota of 0 leaves it to the list.
  void add_container(const std::string& uid, Container container);
  /// Until it has started, or for two minutes, merged() says that the container of this cgroup is starting.
  void expect_start(const std::string& cgroup_name);
  void note_start(const std::string& cgroup_name) { starting_.erase(cgroup_name); }
  void remove_container(const std::string& uid, const std::string& id);
  /// For a runtime that has gone, or tells of no endings.
  void keep_sandboxes(const std::function<bool(const Sandbox&)>& is_kept);
  /// When the runtime stops telling, the list's ids are the better ones.
  void trust_runtime_ids(bool is_trusted) { trusts_runtime_ids_ = is_trusted; }

  bool is_listed(const std::string& uid) const { return listed_at_.contains(uid); }
  const Sandbox* sandbox(const std::string& uid) const;
  /// All that is known of the pod that `told` is.
  Pod merged(const Pod& told) const;
  std::vector<Pod> merged() const;
  /// Each pod once, with its labels and annotations.
  PodList unmerged() const;

 private:
  std::vector<Pod> listed_;
  std::unordered_map<std::string, std::size_t> listed_at_;
  std::map<std::string, Sandbox> sandboxes_;                               // by uid
  std::map<std::string, std::chrono::steady_clock::time_point> starting_;  // until when, by the cgroup's name
  bool trusts_runtime_ids_ = true;
};

}  // namespace koord::hook
