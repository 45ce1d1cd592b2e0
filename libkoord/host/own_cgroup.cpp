#include "host/own_cgroup.hpp"

#include <fmt/core.h>
#include <libcgroup.h>

#include <cstdlib>

#include "base/text.hpp"
#include "host/root.hpp"

namespace koord::host {
namespace {

bool is_ready() {
  static const bool ready = ::cgroup_init() == 0;
  return ready;
}

std::shared_ptr<cgroup> describe(const std::string& name, const std::vector<Controller>& controllers) {
  if (!is_ready()) throw Error::could_not_run("no cgroups are mounted");
  const std::shared_ptr<cgroup> handle(::cgroup_new_cgroup(name.c_str()), [](cgroup* old) { ::cgroup_free(&old); });
  for (const Controller controller : controllers) {
    const std::string word(controller_name(controller));
    if (!handle || ::cgroup_add_controller(handle.get(), word.c_str()) == nullptr) {
      throw Error::could_not_run(fmt::format("the {} controller is not mounted", word));
    }
  }
  return handle;
}

void check(int status, std::string_view action, const std::string& name) {
  if (status == 0) return;
  // libcgroup has one code for several causes, and only errno tells them apart.
  const std::string cause = errno != 0 ? errno_text(errno) : ::cgroup_strerror(status);
  throw Error::could_not_run(fmt::format("cannot {} the cgroup {}: {}", action, name, cause),
                             ::geteuid() != 0 ? "run as root" : "");
}

/// A v1 cpuset takes no process until it has memory nodes and CPUs.
void inherit_cpuset(const std::string& name) {
  const std::string mount = find_mount(Controller::cpuset).value_or("");
  if (!read_file(mount + "/tasks")) return;
  const std::shared_ptr<cgroup> handle = describe(name, {Controller::cpuset});
  for (const char* file : {"cpuset.mems", "cpuset.cpus"}) {
    const std::string value(trim(read_file(fmt::format("{}/{}", mount, file)).value_or("")));
    ::cgroup_add_value_string(::cgroup_get_controller(handle.get(), "cpuset"), file, value.c_str());
  }
  errno = 0;
  check(::cgroup_modify_cgroup(handle.get()), "give memory nodes to", name);
}

}  // namespace

std::optional<std::string> find_mount(Controller controller) {
  char* point = nullptr;
  const std::string word(controller_name(controller));
  if (!is_ready() || ::cgroup_get_subsys_mount_point(word.c_str(), &point) != 0) return std::nullopt;
  const std::unique_ptr<char, decltype(&std::free)> owned(point, std::free);
  return point;
}

OwnCgroup::OwnCgroup(std::string name, const std::vector<Controller>& controllers)
    : name_(std::move(name)), handle_(describe(name_, controllers)) {
  try {
    errno = 0;
    check(::cgroup_create_cgroup(handle_.get(), 1), "create", name_);
    for (const Controller controller : controllers) {
      if (controller == Controller::cpuset) inherit_cpuset(name_);
    }
  } catch (const Error&) {
    remove_if_empty(name_);
    throw;
  }
}

OwnCgroup::~OwnCgroup() { remove_if_empty(name_); }

void OwnCgroup::admit(pid_t pid) const {
  errno = 0;
  check(::cgroup_attach_task_pid(handle_.get(), pid), "enter", name_);
}

void OwnCgroup::remove_if_empty(const std::string& name) {
  for (const Controller controller : {Controller::cpu, Controller::cpuset}) {
    const std::optional<std::string> mount = find_mount(controller);
    if (!mount || ::access(fmt::format("{}/{}", *mount, name).c_str(), F_OK) != 0) continue;
    ::cgroup_delete_cgroup_ext(describe(name, {controller}).get(), CGFLAG_DELETE_EMPTY_ONLY);
  }
}

}  // namespace koord::host
