#include "health/sources/node_view.hpp"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>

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
