// Source: /proc/sys/fs/inotify (fs/notify/inotify/inotify_user.c), and /proc/PID/fdinfo (fs/notify/fdinfo.c). The
// kernel does not show its own counts, so each process's descriptors are gone through.

#include <algorithm>

#include "health/checks/check.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

struct InotifyUse {
  struct OfUser {
    CountsByProcess instances;
    CountsByProcess watches;
  };

  std::map<std::uint32_t, OfUser> by_user;
  std::size_t hidden_processes = 0;  // that we may not look into
};

using InstancesByPid = std::map<std::uint64_t, std::vector<std::uint64_t>>;

/// A forked worker shares its parent's instance, which the kernel charges once.
bool is_inherited_instance(const Processes& processes, const InstancesByPid& instances, const Process& process,
                           std::uint64_t descriptor) {
  const auto of_parent = instances.find(process.parent);
  if (of_parent == instances.end() || processes.find(process.parent)->name != process.name) return false;
  return std::ranges::count(of_parent->second, descriptor) > 0;
}

InotifyUse count_inotify_use(NodeView& node) {
  InotifyUse use{.by_user = {{::geteuid(), {}}}};
  InstancesByPid instances;
  for (const OpenDescriptors& open : node.descriptors()) {
    const auto found = find_inotify_instances(node.processes(), *open.process);
    if (!found) ++use.hidden_processes;
    instances[open.process->pid] = found.value_or(std::vector<std::uint64_t>());
  }
  for (const OpenDescriptors& open : node.descriptors()) {
    const Process& process = *open.process;
    for (const std::uint64_t descriptor : instances.at(process.pid)) {
      if (is_inherited_instance(node.processes(), instances, process, descriptor)) continue;
      const auto details = node.root().read(fmt::format("/proc/{}/fdinfo/{}", process.pid, descriptor));
      if (!details && details.error().number == EFBIG) cannot_read(details.error());
      ++use.by_user[open.user].instances[&process];
      use.by_user[open.user].watches[&process] += host::count_inotify_watches(details.value_or(""));
    }
  }
  return use;
}

class Inotify final : public Check {
 public:
  explicit Inotify(CheckOptions& options) : thresholds_(options.take_thresholds()), is_named_(options.is_named()) {}

  Readings run(NodeView& node) const override {
    const std::string sysctl = "/proc/sys/fs/inotify/max_user_";
    if (!node.root().exists(sysctl + "instances")) return skipped("the kernel has no inotify");
    if (::geteuid() != 0 && node.is_live() && !is_named_) return could_not_look(node, false, "needs root");
    const std::uint64_t most_instances = node.read(sysctl + "instances", host::parse_single_counter);
    const std::uint64_t most_watches = node.read(sysctl + "watches", host::parse_single_counter);
    const InotifyUse use = count_inotify_use(node);
    Readings readings;
    for (const auto& [user, counts] : use.by_user) {
      readings.push_back(judge_user(node, user, "instances", counts.instances, most_instances));
      readings.push_back(judge_user(node, user, "watches", counts.watches, most_watches));
    }
    if (use.hidden_processes == 0) return readings;

    // What was counted is only a part, so it can show a fault but not health.
    std::erase_if(readings, [](const Reading& reading) { return reading.status == Status::ok; });
    const std::string text = fmt::format(
        "cannot see the descriptors of {} of the processes: that needs root and CAP_SYS_PTRACE", use.hidden_processes);
    readings.push_back(could_not_look(node, is_named_, text).front());
    readings.back().subject = "hidden processes";
    return readings;
  }

 private:
  Reading judge_user(NodeView& node, std::uint32_t user, std::string_view noun, const CountsByProcess& counts,
                     std::uint64_t most) const {
    std::uint64_t used = 0;
    for (const auto& [process, count] : counts) used += count;
    Reading reading = judged(thresholds_, fmt::format("uid {} {}", user, noun), most == 0 ? 100 : percent(used, most),
                             fmt::format("uid {} holds {} of {} {}", user, used, most, noun));
    if (reading.status != Status::ok && used > 0) reading.text += ": " + name_top_processes(node, counts, true);
    // The limits are per user, and the kubelet and the runtime are root.
    if (user != 0) reading.status = better_of(reading.status, Status::warning);
    return reading;
  }

  Thresholds thresholds_;
  bool is_named_;
};

}  // namespace

extern const CheckKind inotify_check = {
    .name = "inotify",
    .summary = "inotify instances and watches that each user holds",
    .default_thresholds = {.warning = 80, .critical = 95},
    .make = make_check<Inotify>,
};

}  // namespace koord::health
