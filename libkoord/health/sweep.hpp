#pragma once

#include <fmt/core.h>

#include <exception>
#include <mutex>

#include "health/config.hpp"
#include "health/environment.hpp"
#include "health/sources/descriptors.hpp"
#include "health/sources/filesystems.hpp"
#include "health/sources/kernel_messages.hpp"
#include "health/sources/processes.hpp"
#include "health/state.hpp"

namespace koord::health {

/// Two samples of a check's counters.
struct Change {
  Counters before, after;
  double seconds = 0;

  /// How much each counter of a subject rose; 0 for one that fell. Empty unless the subject is in both samples.
  std::vector<double> rise(const std::string& subject) const;
};

/// The node as the checks of one run see it. What several checks need is read once, on first use. All members are safe
/// in threads, and those that cannot read throw an Error.
class Sweep {
 public:
  Sweep(Environment environment, Config config, std::map<std::string, Sample> samples);

  const Environment& environment() const { return environment_; }
  const host::Root& root() const { return environment_.root; }
  /// False for a captured tree, of which system calls and sockets say nothing.
  bool is_live() const;
  /// Whether our sockets and /proc/sys/net are the node's.
  bool shares_network() const;
  const Config& config() const { return config_; }
  /// Null if the check is off.
  const Settings* settings_of(std::string_view name) const;
  /// When to stop waiting. It leaves time to say what did not answer.
  Deadline deadline() const { return deadline_; }

  /// A host file, through one of the parsers in host/.
  template <typename Parse>
  auto read(std::string_view host_path, Parse parse) const {
    auto parsed = parse(text_of(host_path));
    if (!parsed) throw Error::could_not_run(fmt::format("cannot make sense of {}", root().path(host_path)));
    return *std::move(parsed);
  }
  /// The path of "mountinfo" or a "net/" file as the node sees it. /proc/self would describe our own container.
  std::string node_view(std::string_view name) const;

  /// The check's latest sample, of this run or an earlier one, if it is of any use.
  std::optional<Sample> last_sample(const Settings& settings);
  Sample take_sample(const Settings& settings);
  /// Without a `first`, it is taken to be about to be read.
  Deadline second_sample_due(const std::optional<Sample>& first) const;
  /// Compares the check's counters with its last sample.
  Change measure(const Settings& settings);
  /// Sleeps, but leaves time before the deadline.
  void pause(Duration duration) const;
  std::map<std::string, Sample> samples();

  const Processes& processes() { return processes_.get(*this, read_processes); }
  const Descriptors& descriptors() { return descriptors_.get(*this, read_descriptors); }
  const std::vector<host::Mount>& mounts() { return mounts_.get(*this, read_mounts); }
  const Filesystems& filesystems() { return filesystems_.get(*this, probe_filesystems); }
  const KernelMessages& kernel_messages() { return kernel_messages_.get(*this, read_kernel_messages); }
  const Workload& workload() {
    return workload_.get(*this, [this](Sweep&) { return environment_.read_workload(); });
  }

 private:
  template <typename T>
  class Shared {
   public:
    template <typename Read>
    const T& get(Sweep& sweep, Read read) {
      const std::scoped_lock lock(mutex_);
      try {
        if (!value_ && !failure_) value_ = read(sweep);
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

  Deadline after(Duration duration) const;
  std::string text_of(std::string_view host_path) const;

  const Environment environment_;
  const Config config_;
  const Deadline deadline_;
  mutable std::once_flag live_known_;
  mutable bool live_ = false;
  std::mutex samples_mutex_;
  std::map<std::string, Sample> samples_;
  Shared<Processes> processes_;
  Shared<Descriptors> descriptors_;
  Shared<std::vector<host::Mount>> mounts_;
  Shared<Filesystems> filesystems_;
  Shared<KernelMessages> kernel_messages_;
  Shared<Workload> workload_;
};

[[noreturn]] inline void cannot_read(const SystemError& error) {
  throw Error::could_not_run("cannot read " + error.text());
}

}  // namespace koord::health
