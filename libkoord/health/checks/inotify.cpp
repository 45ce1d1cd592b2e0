#include <algorithm>

#include "health/sweep.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

using CountsByName = std::map<std::string, std::uint64_t>;
struct UserUse {
  CountsByName instances, watches;
};

/// A forked worker shares its parent's instance, which the kernel charges once.
bool is_inherited(const std::vector<DescriptorUse>& uses, const DescriptorUse& use, std::uint64_t descriptor) {
  const auto pid_of = [](const DescriptorUse& other) { return other.process->pid; };
  const auto parent = std::ranges::lower_bound(uses, use.process->parent, {}, pid_of);
  return parent != uses.end() && pid_of(*parent) == use.process->parent && parent->process->name == use.process->name &&
         std::ranges::count(parent->inotify, descriptor) > 0;
}

std::map<std::uint32_t, UserUse> count_by_user(Sweep& sweep) {
  std::map<std::uint32_t, UserUse> users = {{::geteuid(), {}}};
  const std::vector<DescriptorUse>& uses = sweep.descriptors().uses;
  for (const DescriptorUse& use : uses) {
    for (const std::uint64_t descriptor : use.inotify) {
      if (is_inherited(uses, use, descriptor)) continue;
      const auto details = sweep.root().read(fmt::format("/proc/{}/fdinfo/{}", use.process->pid, descriptor));
      if (!details && details.error().number == EFBIG) cannot_read(details.error());
      ++users[use.user].instances[use.process->name];
      users[use.user].watches[use.process->name] += host::count_inotify_watches(details.value_or(""));
    }
  }
  return users;
}

Reading judge_use(const Settings& settings, std::uint32_t user, std::string_view noun, const CountsByName& counts,
                  std::uint64_t most) {
  std::uint64_t used = 0;
  for (const auto& [name, count] : counts) used += count;
  Reading reading = settings.judge(fmt::format("uid {} {}", user, noun),
                                   most == 0 ? 100 : percent(static_cast<double>(used), static_cast<double>(most)),
                                   fmt::format("uid {} holds {} of {} {}", user, used, most, noun));
  if (reading.status != Status::ok && used > 0) reading.text += ": " + name_the_most({counts.begin(), counts.end()});
  // The limits are per user, and the kubelet and the runtime are root.
  if (user != 0) reading.status = std::min(reading.status, Status::warning);
  return reading;
}

Readings run(Sweep& sweep, const Settings& settings) {
  const std::string sysctl = "/proc/sys/fs/inotify/max_user_";
  if (!sweep.root().exists(sysctl + "instances")) return skipped("the kernel has no inotify");
  if (::geteuid() != 0 && sweep.is_live() && !settings.named) return skipped("needs root");
  const std::uint64_t most_instances = sweep.read(sysctl + "instances", host::parse_single_counter);
  const std::uint64_t most_watches = sweep.read(sysctl + "watches", host::parse_single_counter);
  Readings readings;
  for (const auto& [user, use] : count_by_user(sweep)) {
    readings.push_back(judge_use(settings, user, "instances", use.instances, most_instances));
    readings.push_back(judge_use(settings, user, "watches", use.watches, most_watches));
  }
  if (const std::size_t denied = sweep.descriptors().denied; denied > 0) {
    readings.push_back(
        {.subject = "hidden processes",
         .status = settings.named ? Status::unknown : Status::skipped,
         .text = fmt::format("cannot see the descriptors of {} of the processes: that needs root and CAP_SYS_PTRACE",
                             denied)});
    // What was counted is only a part, so it can show a fault but not health.
    std::erase_if(readings, [](const Reading& reading) { return reading.status == Status::ok; });
  }
  return readings;
}

}  // namespace

extern const Check inotify_check = {.name = "inotify",
                                    .summary = "inotify instances and watches that each user holds",
                                    .limits = {80, 95},
                                    .keys = limit_keys,
                                    .run = run};

}  // namespace koord::health
