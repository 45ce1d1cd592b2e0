#include "host/cgroup_tree.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>

#include "base/text.hpp"
#include "host/cgroup_layout.hpp"
#include "host/own_cgroup.hpp"
#include "host/root.hpp"

namespace koord::host {
namespace {

constexpr Controller controllers[] = {Controller::cpu, Controller::cpuset, Controller::memory};

Descriptor open_directory(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
}

/// "cpu" is usually a link to "cpu,cpuacct", but a container's mounts may lack the link.
std::string v1_directory_name(const std::string& root, std::string_view controller) {
  if (open_directory(child_path(root, controller))) return std::string(controller);
  for (const std::string& name : list_directory(root).value_or(std::vector<std::string>())) {
    const std::vector<std::string_view> parts = split(name, ",");
    if (std::ranges::count(parts, controller) > 0) return name;
  }
  return std::string(controller);
}

/// One step at a time, as openat2 and its RESOLVE_BENEATH are younger than many kernels in use.
Descriptor open_beneath(int root, std::string_view path, int flags) {
  Descriptor at;
  const std::vector<std::string_view> names = split(path, "/");
  for (const std::string_view& name : names) {
    const int how = &name == &names.back() ? flags : O_PATH | O_DIRECTORY;
    const int next = ::openat(at ? at.get() : root, std::string(name).c_str(), how | O_NOFOLLOW | O_CLOEXEC);
    if (next < 0) return Descriptor();
    at = Descriptor(next);
  }
  return at;
}

}  // namespace

Expected<void> write_value(const Descriptor& file, std::string_view text, const std::string& path) {
  struct stat status{};
  if (::fstat(file.get(), &status) != 0) return system_error(path, errno);
  // Kernel files have size 0, and ignore a write of nothing.
  std::string padded(text);
  padded.resize(std::max<std::size_t>({text.size(), static_cast<std::size_t>(status.st_size), 1}), '\n');
  const ssize_t written = ::write(file.get(), padded.data(), padded.size());
  if (written != static_cast<ssize_t>(padded.size())) return system_error(path, written < 0 ? errno : EIO);
  const auto size = static_cast<off_t>(text.size());
  if (status.st_size > size && ::ftruncate(file.get(), size) != 0) return system_error(path, errno);
  return {};
}

CgroupTree CgroupTree::open(const std::string& directory, std::string shown, bool search_mounts) {
  while (shown.ends_with('/')) shown.pop_back();
  const auto holds = [&](std::string_view name) { return ::access(child_path(directory, name).c_str(), F_OK) == 0; };
  CgroupTree tree;
  tree.version_ = holds("cgroup.controllers") ? CgroupVersion::v2 : CgroupVersion::v1;
  tree.hybrid_ = holds("unified/cgroup.controllers");
  for (const Controller controller : controllers) {
    Mount& mount = tree.mounts_[static_cast<int>(controller)];
    const bool is_v1 = tree.version_ == CgroupVersion::v1;
    const std::string name = is_v1 ? v1_directory_name(directory, controller_name(controller)) : "";
    mount.directory = child_path(directory, name);
    mount.shown = child_path(shown, name);
    mount.descriptor = open_directory(mount.directory);
    if (mount.descriptor || !is_v1 || !search_mounts) continue;
    if (const std::optional<std::string> elsewhere = find_mount(controller)) {
      mount = {open_directory(*elsewhere), *elsewhere, *elsewhere};
    }
  }
  return tree;
}

CgroupTree CgroupTree::assumed(CgroupVersion version) {
  CgroupTree tree;
  tree.version_ = version;
  for (const Controller controller : controllers) {
    tree.mounts_[static_cast<int>(controller)].shown =
        child_path("/sys/fs/cgroup", version == CgroupVersion::v1 ? controller_name(controller) : "");
  }
  return tree;
}

std::string_view CgroupTree::mode() const {
  if (version_ == CgroupVersion::v2) return "v2";
  return hybrid_ ? "hybrid" : "v1";
}

bool CgroupTree::is_kernel() const {
  struct statfs status{};
  return ::fstatfs(mount(Controller::cpu).descriptor.get(), &status) == 0 &&
         (status.f_type == CGROUP_SUPER_MAGIC || status.f_type == CGROUP2_SUPER_MAGIC);
}

bool CgroupTree::is_writable() const { return ::access(mount(Controller::cpu).directory.c_str(), W_OK) == 0; }

std::string CgroupTree::relative_path(CgroupFile cgroup_file, std::string_view cgroup) const {
  return child_path(cgroup, file_name(cgroup_file, version_));
}

std::string CgroupTree::path(Controller controller, std::string_view cgroup) const {
  return child_path(mount(controller).shown, cgroup);
}

std::string CgroupTree::path(CgroupFile cgroup_file, std::string_view cgroup) const {
  return path(controller_of(cgroup_file), relative_path(cgroup_file, cgroup));
}

bool CgroupTree::exists(Controller controller, std::string_view cgroup) const {
  return ::faccessat(mount(controller).descriptor.get(), child_path(".", cgroup).c_str(), F_OK, 0) == 0;
}

std::vector<std::string> CgroupTree::children(Controller controller, std::string_view cgroup) const {
  if (!has(controller)) return {};
  auto names = list_directory(child_path(mount(controller).directory, cgroup), Entries::directories);
  return names ? std::move(*names) : std::vector<std::string>();
}

std::vector<pid_t> CgroupTree::processes(std::string_view cgroup) const {
  std::vector<pid_t> found;
  const int root = mount(Controller::cpu).descriptor.get();
  const std::string list = read_file_at(root, child_path(cgroup, "cgroup.procs")).value_or("");
  for (const std::string_view line : split(list, "\n")) {
    if (const auto pid = parse_integer(line)) found.push_back(static_cast<pid_t>(*pid));
  }
  for (const std::string& child : children(Controller::cpu, cgroup)) {
    for (const pid_t pid : processes(child_path(cgroup, child))) found.push_back(pid);
  }
  return found;
}

Expected<std::string> CgroupTree::read(CgroupFile cgroup_file, std::string_view cgroup) const {
  const int root = mount(controller_of(cgroup_file)).descriptor.get();
  if (root < 0 || file_name(cgroup_file, version_).empty()) return system_error(path(cgroup_file, cgroup), ENOENT);
  const std::string relative = relative_path(cgroup_file, cgroup);
  const Descriptor file(::openat(root, relative.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  char block[1024];
  const ssize_t count = file ? ::read(file.get(), block, sizeof block) : -1;
  if (const int number = errno; count < 0) return system_error(path(cgroup_file, cgroup), number);
  // The kernel gives a whole value in one read, which saves a pass a quarter of its system calls.
  if (count < static_cast<ssize_t>(sizeof block)) return std::string(block, count);
  return read_file_at(root, relative, 1 << 20).map_error([&](const SystemError& error) {
    return SystemError{error.number, path(cgroup_file, cgroup)};
  });
}

Expected<std::string> CgroupTree::read_statistics(Controller controller, std::string_view cgroup,
                                                  std::string_view file) const {
  return read_file_at(mount(controller).descriptor.get(), child_path(cgroup, file));
}

Expected<void> CgroupTree::write(CgroupFile cgroup_file, std::string_view cgroup, std::string_view text) const {
  const std::string shown = path(cgroup_file, cgroup);
  if (!is_safe_path(cgroup)) return system_error(shown, EXDEV);
  if (!has(controller_of(cgroup_file))) return system_error(shown, ENOENT);
  const Descriptor file = open_beneath(mount(controller_of(cgroup_file)).descriptor.get(),
                                       relative_path(cgroup_file, cgroup), O_WRONLY | O_NONBLOCK);
  if (!file) return system_error(shown, errno);
  return write_value(file, text, shown);
}

}  // namespace koord::host
