// Source: the start times in /proc/PID/stat (fs/proc/array.c), whatever supervises the services. Restarts between two
// sweeps leave no trace there, so systemd's journal is asked too if a service has started lately or does not run.

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "health/checks/check.hpp"
#include "health/model/lookback.hpp"
#include "health/sources/journal.hpp"

namespace koord::health {
namespace {

struct WatchedService {
  std::string process;
  std::string unit;
  /// A node needs one of the services that do the same job.
  std::string job;
};

std::vector<WatchedService> services_to_watch(const std::vector<std::string>& names) {
  std::vector<WatchedService> services;
  for (const std::string& name : names) services.push_back({name, name + ".service", name});
  if (!services.empty()) return services;
  return {{"kubelet", "kubelet.service", "kubelet"},
          {"containerd", "containerd.service", "runtime"},
          {"crio", "crio.service", "runtime"},
          {"dockerd", "docker.service", "runtime"},
          {"cri-dockerd", "cri-docker.service", "runtime"},
          {"k3s-server", "k3s.service", "kubelet"},
          {"k3s-agent", "k3s-agent.service", "kubelet"},
          {"kubelite", "snap.microk8s.daemon-kubelite.service", "kubelet"}};
}

/// The oldest, as the same program also runs briefly for commands. A pod may give its processes any name.
const Process* find_service_process(NodeView& node, std::string_view name) {
  constexpr std::size_t longest_name = 15;  // the kernel keeps no more
  std::vector<const Process*> named;
  for (const Process& process : node.processes().all) {
    if (process.name == name.substr(0, longest_name) && !process.is_zombie()) named.push_back(&process);
  }
  std::ranges::stable_sort(named, {}, &Process::start_ticks);
  for (const Process* process : named) {
    const std::optional<std::string> cgroup = read_owning_cgroup(node.root(), process->pid);
    if (cgroup && !pod_uid_in(*cgroup)) return process;
  }
  return nullptr;
}

Duration process_age(NodeView& node, const Process& process) {
  const Duration started = std::chrono::milliseconds(process.start_ticks * 1000 / ::sysconf(_SC_CLK_TCK));
  return std::max(node.uptime() - started, Duration::zero());
}

/// A service as one sweep finds it.
struct FoundService {
  const WatchedService* service = nullptr;
  /// Unset if it does not run.
  std::optional<Duration> age;
  /// Those that the sweeps have seen. Unset if this is the first to look at it.
  std::optional<std::uint64_t> seen_restarts;
};

class ServiceRestarts final : public LookbackCheck {
 public:
  explicit ServiceRestarts(CheckOptions& options)
      : thresholds_(options.take_thresholds()),
        lookback_(options.take_duration("lookback").value_or(std::chrono::minutes(20))),
        services_(services_to_watch(options.take_texts("services"))),
        is_named_(options.is_named()) {}

  Readings run(NodeView& node, Counters& records) const override {
    if (node.is_live() && !is_named_ && !node.has_kubelet()) return skipped("no kubelet has run here");
    const std::vector<FoundService> services = find_services(node, records);
    const bool are_all_old =
        std::ranges::all_of(services, [&](const FoundService& found) { return found.age >= lookback_; });
    const std::optional<RestartsByUnit> logged =
        are_all_old ? RestartsByUnit() : count_logged_restarts(node, lookback_);
    Readings readings;
    for (const FoundService& found : services) {
      if (std::optional<Reading> reading = judge_service(found, logged)) readings.push_back(*std::move(reading));
    }
    return readings.empty() ? could_not_look(node, is_named_, "none of the services is seen to run") : readings;
  }

 private:
  /// Those that run or have run lately, and all that could do a job which none does: one that crashes at its start is
  /// hardly ever seen to run.
  std::vector<FoundService> find_services(NodeView& node, Counters& records) const {
    std::vector<FoundService> services;
    std::set<std::string> jobs_done;
    for (const WatchedService& service : services_) {
      services.push_back(find_service(node, service, records));
      if (services.back().age) jobs_done.insert(service.job);
    }
    std::erase_if(services, [&](const FoundService& found) {
      return !found.age && !found.seen_restarts && jobs_done.contains(found.service->job);
    });
    return services;
  }

  FoundService find_service(NodeView& node, const WatchedService& service, Counters& records) const {
    const Process* process = find_service_process(node, service.process);
    const bool was_seen = records.contains(service.process);
    if (process == nullptr && !was_seen) return {&service};
    const Lookback lookback{node.uptime(), lookback_};
    EventRecord& record = records[service.process];
    if (process != nullptr) {
      const std::uint64_t restarts = count_recent_changes(record, process->start_ticks, lookback);
      return {&service, process_age(node, *process), was_seen ? std::optional(restarts) : std::nullopt};
    }
    const std::uint64_t restarts = count_recent(record, lookback);
    // It may be gone for good. That it does not answer is for other checks to find.
    if (restarts == 0 && !was_read_within(record, lookback)) records.erase(service.process);
    return {&service, std::nullopt, restarts};
  }

  /// Nothing for a service of which there is no sign. `logged` is unset if the journal cannot be read.
  std::optional<Reading> judge_service(const FoundService& found, const std::optional<RestartsByUnit>& logged) const {
    constexpr Duration time_to_prove_stable = std::chrono::minutes(2);
    const WatchedService& service = *found.service;
    const std::uint64_t logged_restarts = logged && logged->contains(service.unit) ? logged->at(service.unit) : 0;
    if (!found.age && !found.seen_restarts && logged_restarts == 0) return std::nullopt;

    const std::string state = found.age
                                  ? "has run for " + duration_text(std::chrono::floor<std::chrono::seconds>(*found.age))
                                  : "does not run";
    const bool is_stable = found.age > time_to_prove_stable;
    if (!logged && !found.seen_restarts && !is_stable) {
      return Reading{.subject = service.process,
                     .status = Status::unknown,
                     .text = fmt::format("{} {}, and journalctl cannot tell its restarts", service.process, state)};
    }
    const std::uint64_t restarts = std::max(found.seen_restarts.value_or(0), logged_restarts);
    Reading reading = judged(thresholds_, service.process, restarts,
                             fmt::format("{} {}, after {} in the last {}", service.process, state,
                                         counted(restarts, "restart"), duration_text(lookback_)));
    if (is_stable) reading.status = better_of(reading.status, Status::warning);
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
