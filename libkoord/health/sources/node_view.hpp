#pragma once

#include <fmt/core.h>

#include <exception>
#include <mutex>

#include "health/model/allocation.hpp"
#include "health/sources/blocking_calls.hpp"
#include "health/sources/cgroup_usage.hpp"
#include "health/sources/descriptors.hpp"
#include "health/sources/filesystems.hpp"
#include "health/sources/kernel_messages.hpp"
#include "health/sources/mounts.hpp"
#include "health/sources/owners.hpp"
#include "health/sources/processes.hpp"
#include "host/root.hpp"

namespace koord::health {

/// Where the checks look, and how long they may take.
struct Environment {
  host::Root root;
  Duration timeout = std::chrono::seconds(4);  // node-problem-detector allows its plugins 5
  Duration sample_window = std::chrono::seconds(1);
  /// A file by whose locks all runs agree who probes a network mount. May be empty.
  std::string probe_lock_path;
  /// Unset if the user gave no source. It is called from other threads, and may throw an Error.
  std::function<Allocation()> read_allocation;
};

/// The node as the checks of one sweep see it. What several checks need is read once, on first use. All members are
/// safe in threads, and those that cannot read throw an Error.
class NodeView {
 public:
  NodeView(Environment environment, LogMemory log_memory);

  const Environment& environment() const { return environment_; }
  const host::Root& root() const { return environment_.root; }
  /// False for a captured tree, of which system calls and sockets say nothing.
  bool is_live() const;
  /// Whether our sockets and /proc/sys/net are the node's.
  bool shares_network() const;

  /// Whether a kubelet has run on this live node.
  bool has_kubelet() const;

  /// When a check must stop waiting. It leaves time to say what did not answer.
  Deadline deadline() const { return deadline_; }
  /// Whether a server's silence until the deadline would prove anything. Other checks may have used up the time.
  bool has_time_to_ask() const { return deadline_ - Clock::now() >= environment_.timeout / 4; }
  /// The end of a wait of this length, shortened if it would leave too little time before the deadline.
  Deadline end_of_wait(Duration duration) const;

  /// A host file, through one of the parsers in host/.
  template <typename Parse>
  auto read(std::string_view host_path, Parse parse) const {
    auto parsed = parse(text_of(host_path));
    if (!parsed) throw Error::could_not_run(fmt::format("cannot make sense of {}", root().path(host_path)));
    return *std::move(parsed);
  }
  /// The names in a host directory, sorted. There are none if it does not exist.
  std::vector<std::string> list(std::string_view host_path) const;
  /// The host path of "mountinfo" or of a "net/" file, in the node's own namespaces. Under --root, /proc/self would
  /// describe our container.
  std::string namespaced_file(std::string_view name) const;

  Duration uptime() { return uptime_.get(*this, read_uptime); }
  const Processes& processes() { return processes_.get(*this, read_processes); }
  const std::vector<OpenDescriptors>& descriptors() { return descriptors_.get(*this, count_descriptors); }
  const std::vector<host::Mount>& mounts() { return mounts_.get(*this, read_mounts); }
  /// The usage of each of these mounts, in their order.
  std::vector<Filesystem> filesystems(const std::vector<const host::Mount*>& wanted) {
    return filesystems_.probe(*this, wanted);
  }
  const Expected<KernelMessages>& kernel_messages() { return kernel_messages_.get(*this, read_kernel_messages); }
  const PodNames& pod_names() { return pod_names_.get(*this, read_pod_names); }
  const std::string& owner_of_cpu_time() { return owner_of_cpu_time_.get(*this, name_owner_of_cpu_time); }
  const std::string& owner_of_io() { return owner_of_io_.get(*this, name_owner_of_io); }
  bool has_allocation() const { return environment_.read_allocation != nullptr; }
  /// Only if has_allocation().
  const Allocation& allocation() {
    return allocation_.get(*this, [this](NodeView&) { return environment_.read_allocation(); });
  }

  /// What the last sweep kept of the kernel's log.
  const LogMemory& earlier_log_memory() const { return earlier_log_memory_; }
  void keep_log_memory(LogMemory memory);
  /// What this sweep has kept, if anything.
  std::optional<LogMemory> kept_log_memory() const;

 private:
  /// A value that is read at most once. A failure is kept too.
  template <typename T>
  class ReadOnce {
   public:
    template <typename Read>
    const T& get(NodeView& node, Read read) {
      const std::scoped_lock lock(mutex_);
      try {
        if (!value_ && !failure_) value_ = read(node);
      } catch (...) {
        failure_ = std::current_exception();
      }
      if (failure_) std::rethrow_exception(failure_);
      return *value_;
    }

   private:
    std::mutex mutex_;
    std::optional<T> value_;
    std::exception_ptr failure_;
  };

  static Duration read_uptime(const NodeView& node);
  std::string text_of(std::string_view host_path) const;

  const Environment environment_;
  const Deadline deadline_;
  mutable std::once_flag is_live_known_;
  mutable bool is_live_ = false;
  ReadOnce<Duration> uptime_;
  ReadOnce<Processes> processes_;
  ReadOnce<std::vector<OpenDescriptors>> descriptors_;
  ReadOnce<std::vector<host::Mount>> mounts_;
  FilesystemProbes filesystems_;
  ReadOnce<Expected<KernelMessages>> kernel_messages_;
  ReadOnce<Allocation> allocation_;
  ReadOnce<PodNames> pod_names_;
  ReadOnce<std::string> owner_of_cpu_time_;
  ReadOnce<std::string> owner_of_io_;
  const LogMemory earlier_log_memory_;
  mutable std::mutex log_memory_mutex_;
  std::optional<LogMemory> kept_log_memory_;
};

/// What `read` gives, unless it fails or is slow. A culprit's name is not worth the finding that it goes with, and any
/// read can block on a sick node. `read` must own all that it touches, and `key` is that of a BlockingCall. By default
/// it waits for an eighth of the sweep's timeout.
template <typename T>
std::optional<T> read_if_quick(const NodeView& node, std::string key, std::function<T()> read,
                               std::optional<Duration> longest_wait = std::nullopt) {
  const auto result = std::make_shared<std::optional<T>>();
  const auto call = [result, read = std::move(read)] {
    try {
      *result = read();
    } catch (const std::exception&) {
      return;
    }
  };
  const Deadline deadline = node.end_of_wait(longest_wait.value_or(node.environment().timeout / 8));
  if (run_until_deadline({{std::move(key), call}}, deadline)[0] != CallState::finished) return std::nullopt;
  return std::move(*result);
}

[[noreturn]] inline void cannot_read(const SystemError& error) {
  throw Error::could_not_run("cannot read " + error.text());
}

}  // namespace koord::health
