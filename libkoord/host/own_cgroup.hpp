#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/cgroup_files.hpp"

struct cgroup;

/// What libcgroup does for us. It works only on this machine's real mounts.
namespace koord::host {

std::optional<std::string> find_mount(Controller controller);

/// A cgroup of our own, which lasts as long as this object. Failures are could-not-run Errors.
class OwnCgroup {
 public:
  /// `name` is directly below the root of each of these controllers.
  OwnCgroup(std::string name, const std::vector<Controller>& controllers);
  OwnCgroup(const OwnCgroup&) = delete;
  /// Leaves the cgroup if processes are still in it, so that they keep their class.
  ~OwnCgroup();

  const std::string& name() const { return name_; }
  void admit(pid_t pid) const;

  /// Removes what an earlier run left, if no process is in it.
  static void remove_if_empty(const std::string& name);

 private:
  std::string name_;
  std::shared_ptr<cgroup> handle_;
};

}  // namespace koord::host
