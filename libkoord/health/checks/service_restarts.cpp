// Source: the start times in /proc/PID/stat (fs/proc/array.c), whatever supervises the services. Restarts between two
// sweeps leave no trace there, so after a recent start systemd's journal is asked too.

#include <algorithm>

#include "base/text.hpp"
#include "health/checks/check.hpp"
#include "health/model/tally.hpp"
#include "health/sources/journal.hpp"

namespace koord::health {
namespace {

struct WatchedService {
  std::string process;
  std::string unit;
};

std::vector<WatchedService> services_to_watch(const std::vector<std::string>& names) {
  std::vector<WatchedService> services;
  for (const std::string& name : names) services.push_back({name, name + ".service"});
  if (!services.empty()) return services;
  return {{"kubelet", "kubelet.service"},
          {"containerd", "containerd.service"},
          {"crio", "crio.service"},
          {"dockerd", "docker.service"},
          {"cri-dockerd", "cri-docker.service"},
          {"k3s-server", "k3s.service"},
          {"k3s-agent", "k3s-agent.service"},
          {"kubelite", "snap.microk8s.daemon-kubelite.service"}};
}

/// The oldest, as the same program also runs briefly for commands. A pod may give its processes any name.
const Process* find_service_process(NodeView& node, std::string_view name) {
  constexpr std::size_t longest_name = 15;  // the kernel keeps no more
  std::vector<const Process*> named;
  for (const Process& process : node.processes().all) {
    if (process.name == name.substr(0, longest_name) && !process.is_zombie()) named.push_back(&process);
  }
  std::ranges::stable_sort(named, {}, &Process::start_ticks);
  std::vector<std::uint64_t> pids;
  for (const Process* process : named) pids.push_back(process->pid);
  const CgroupsByTask cgroups = read_cgroups(node, pids);
  for (const Process* process : named) {
    const auto cgroup = cgroups.find(process->pid);
    if (cgroup != cgroups.end() && !pod_uid_in(cgroup->second)) return process;
  }
  return nullptr;
}

Duration process_age(NodeView& node, const Process& process) {
  const Duration started = std::chrono::milliseconds(process.start_ticks * 1000 / ::sysconf(_SC_CLK_TCK));
  return std::max(node.uptime() - started, Duration::zero());
}

class ServiceRestarts final : public TallyCheck {
 public:
  explicit ServiceRestarts(CheckOptions& options)
      : thresholds_(options.take_thresholds()),
        lookback_(options.take_duration("lookback").value_or(std::chrono::minutes(20))),
        services_(services_to_watch(options.take_texts("services"))),
        is_named_(options.is_named()) {}

  Readings run(NodeView& node, Counters& tallies) const override {
    if (node.is_live() && !is_named_ && !node.has_kubelet()) return skipped("no kubelet has run here");
    std::optional<std::map<std::string, std::uint64_t>> logged;
    Readings readings;
    for (const WatchedService& service : services_) {
      const Process* process = find_service_process(node, service.process);
      if (process == nullptr && !tallies.contains(service.process)) continue;
      const Lookback lookback{node.uptime(), lookback_};
      Tally& tally = tallies[service.process];
      std::uint64_t restarts = process != nullptr ? count_recent_changes(tally, process->start_ticks, lookback)
                                                  : count_recent(tally, lookback);
      const std::optional<Duration> age =
          process != nullptr ? std::optional(process_age(node, *process)) : std::nullopt;
      if (!age || *age < lookback_) {
        if (!logged) logged = count_logged_restarts(node, lookback_);
        restarts = std::max(restarts, (*logged)[service.unit]);
      }
      readings.push_back(judge_service(service, restarts, age));
      // It may be gone for good. That it does not answer is for other checks to find.
      if (!age && restarts == 0 && !was_read_within(tally, lookback)) tallies.erase(service.process);
    }
    return readings.empty() ? nothing_to_judge(is_named_, "none of the services runs") : readings;
  }

 private:
  /// `age` is unset if it does not run.
  Reading judge_service(const WatchedService& service, std::uint64_t restarts, std::optional<Duration> age) const {
    constexpr Duration time_to_prove_stable = std::chrono::minutes(2);
    const std::string state =
        age ? "has run for " + duration_text(std::chrono::floor<std::chrono::seconds>(*age)) : "does not run";
    Reading reading = judged(thresholds_, service.process, restarts,
                             fmt::format("{} {}, after {} in the last {}", service.process, state,
                                         counted(restarts, "restart"), duration_text(lookback_)));
    if (age > time_to_prove_stable) reading.status = better_of(reading.status, Status::warning);
    return reading;
  }

  Thresholds thresholds_;
  Duration lookback_;
  std::vector<WatchedService> services_;
  bool is_named_;
};

}  // namespace

extern const CheckKind service_restarts_check = {
    .name = "serviceRestarts",
    .summary = "Recent restarts of the kubelet and the runtime",
    .unit = Unit::count,
    .default_thresholds = {.warning = 2, .critical = 4},
    .make = make_check<ServiceRestarts>,
};

}  // namespace koord::health
