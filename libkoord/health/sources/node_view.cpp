#include "health/sources/node_view.hpp"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>

#include "base/text.hpp"
#include "host/proc_text.hpp"

namespace koord::health {
namespace {

Duration time_to_report(Duration timeout) { return std::min<Duration>(timeout / 5, std::chrono::milliseconds(300)); }

}  // namespace

NodeView::NodeView(Environment environment, LogMemory log_memory)
    : environment_(std::move(environment)),
      deadline_(Clock::now() + environment_.timeout - time_to_report(environment_.timeout)),
      earlier_log_memory_(std::move(log_memory)) {}

void NodeView::keep_log_memory(LogMemory memory) {
  const std::scoped_lock lock(log_memory_mutex_);
  kept_log_memory_ = std::move(memory);
}

std::optional<LogMemory> NodeView::kept_log_memory() const {
  const std::scoped_lock lock(log_memory_mutex_);
  return kept_log_memory_;
}

bool NodeView::is_live() const {
  std::call_once(is_live_known_, [this] {
    struct statfs proc{};
    is_live_ = ::statfs(root().path("/proc").c_str(), &proc) == 0 && proc.f_type == PROC_SUPER_MAGIC;
  });
  return is_live_;
}

bool NodeView::shares_network() const {
  // Each network namespace has its own inode for this file, which needs no privileges, unlike ns/net.
  struct stat ours{};
  struct stat nodes{};
  if (::stat("/proc/self/net/dev", &ours) != 0) return false;
  if (::stat(root().path(namespaced_file("net/dev")).c_str(), &nodes) != 0) return false;
  return ours.st_ino == nodes.st_ino;
}

bool NodeView::has_kubelet() const {
  // The kubelet makes its directory 0750, so to other users than root only the refusal shows that it is there.
  const auto is_there = [this](const char* path) {
    return ::access(root().path(path).c_str(), F_OK) == 0 || errno == EACCES;
  };
  // Its --root-dir moves the first, and nothing moves the second.
  return is_live() && (is_there("/var/lib/kubelet/pods") || is_there("/var/lib/kubelet/device-plugins"));
}

Duration NodeView::read_uptime(const NodeView& node) {
  const double seconds = node.read("/proc/uptime", [](std::string_view text) {
    const std::optional<double> uptime = parse_real(host::Words(text).next());
    return uptime >= 0 && uptime < 1e9 ? uptime : std::nullopt;
  });
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

std::vector<std::string> NodeView::list(std::string_view host_path) const {
  Expected<std::vector<std::string>> names = host::list_directory(root().path(host_path));
  if (names) return *std::move(names);
  if (names.error().number != ENOENT) cannot_read(names.error());
  return {};
}

Deadline NodeView::end_of_wait(Duration duration) const {
  const Deadline now = Clock::now();
  return now + std::min<Duration>(duration, (deadline_ - now) * 3 / 4);
}

std::string NodeView::text_of(std::string_view host_path) const {
  Expected<std::string> text = root().read(host_path);
  if (!text) cannot_read(text.error());
  return *std::move(text);
}

std::string NodeView::namespaced_file(std::string_view name) const {
  const auto under = [name](std::string_view directory) { return fmt::format("{}/{}", directory, name); };
  if (root().is_this_machine()) return under("/proc/self");
  if (!is_live()) {
    // A capture may have the file in any of the places where the kernel shows it.
    for (const char* directory : {"/proc/1", "/proc/self", "/proc"}) {
      if (root().exists(under(directory))) return under(directory);
    }
  }
  return under("/proc/1");
}

}  // namespace koord::health
