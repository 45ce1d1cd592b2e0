#include "hook/daemon/agent.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "base/log.hpp"
#include "base/text.hpp"
#include "hook/apply.hpp"
#include "hook/daemon/reconciler.hpp"
#include "hook/state.hpp"
#include "hook/units.hpp"
#include "host/root.hpp"

namespace koord::hook {
namespace {

using namespace std::chrono_literals;

/// A container that has no cgroup by then failed to start, or has ended.
constexpr auto longest_start = 2min;

Container told_container(const RuntimeContainer& container, std::int64_t quota) {
  return {.name = container.name,
          .id = container.id,
          .cgroup_name = container.cgroup_name,
          .quota = std::max<std::int64_t>(quota, 0)};
}

/// The listed container has the spec's batch resources, which the annotation lacks for init containers.
Container with_spec(Container container, Pod& pod) {
  if (const Container* listed = container_named(pod, container.name)) container.batch = listed->batch;
  return container;
}

void drop_what_holds(Wishes& wishes, const Resources& values, bool is_new) {
  const auto drop_limit = [&](auto& wish, std::optional<std::int64_t> value) {
    if (wish && (value || !is_new) && wish->value == value.value_or(unlimited)) wish.reset();
  };
  if (wishes.shares && wishes.shares->value == values.shares) wishes.shares.reset();
  drop_limit(wishes.quota, values.quota);
  drop_limit(wishes.memory, values.memory);
  if (wishes.cpus && wishes.cpus->value == values.cpus.value_or(CpuSet())) wishes.cpus.reset();
}

bool has_resources(const Wishes& wishes) { return wishes.shares || wishes.quota || wishes.memory || wishes.cpus; }

std::string summary(const Wishes& wishes) {
  std::vector<std::string> parts;
  if (wishes.shares) parts.push_back(fmt::format("shares {}", wishes.shares->value));
  if (wishes.quota) parts.push_back(fmt::format("quota {}", wishes.quota->value));
  if (wishes.memory) parts.push_back(fmt::format("memory {}", wishes.memory->value));
  if (wishes.cpus) parts.push_back(fmt::format("cpuset \"{}\"", wishes.cpus->value.text()));
  for (const Wish<Variable>& wish : wishes.environment) parts.push_back(wish.value.name + "=" + wish.value.value);
  return join(parts, ", ");
}

void make_afresh(const std::string& directory) {
  std::error_code ignored;
  std::filesystem::remove_all(directory, ignored);
  const Expected<void> made = make_directories(directory, 0777);
  if (!made || ::chmod(directory.c_str(), 0777) != 0) {
    throw Error::could_not_run("cannot create " + (made ? SystemError{errno, directory} : made.error()).text());
  }
}

}  // namespace

Agent::Agent(AgentSettings settings, Counters& counters) : settings_(std::move(settings)), counters_(counters) {
  look_again();
}

bool Agent::answers_at(Stage stage) const {
  const auto runs = [&](const Gate& gate) { return gate.runs_at(stage) && settings_.gates.features.is_on(gate.name); };
  return !settings_.disabled_stages.contains(stage) && std::any_of(gates().begin(), gates().end(), runs);
}

void Agent::look_again() {
  auto machine = std::make_shared<const Machine>(settings_.paths);
  PausedPods paused = read_paused_pods(settings_.paths.state_directory());
  std::unique_lock lock(mutex_);
  const CpuFacts known{.cpus = facts_.cpus};
  lock.unlock();
  Notes notes;
  CpuFacts facts = machine->cpu_facts(notes, &known);
  lock.lock();
  machine_ = std::move(machine);
  paused_ = std::move(paused);
  facts_ = std::move(facts);
  machine_notes_ = std::move(notes);
  if (!has_runtime_) {
    pods_.keep_sandboxes([&](const Sandbox& sandbox) {
      return machine_->tree.exists(host::Controller::cpu, cgroup_of(sandbox.pod, machine_->layout));
    });
  }
  describe();
}

std::shared_ptr<const Machine> Agent::machine() {
  const std::scoped_lock lock(mutex_);
  return machine_;
}

void Agent::describe() {
  node_notes_ = machine_notes_;
  node_ = describe_node(settings_.gates, inputs_, pods_.unmerged(), *machine_, facts_, node_notes_);
}

void Agent::set_inputs(Inputs inputs) {
  const std::scoped_lock lock(mutex_);
  pods_.set_listed(std::exchange(inputs.pods, {}));
  inputs_ = std::move(inputs);
  has_inputs_ = true;
  describe();
}

void Agent::expect_runtime() {
  const std::scoped_lock lock(mutex_);
  awaits_runtime_ = true;
}

void Agent::lose_runtime() {
  const std::scoped_lock lock(mutex_);
  if (has_runtime_) pods_.trust_runtime_ids(false);
  awaits_runtime_ = has_runtime_ = false;
}

Pod Agent::learn(Sandbox sandbox) {
  if (sandbox.pod.uid.empty()) return std::move(sandbox.pod);
  const std::string uid = sandbox.pod.uid;
  if (pods_.add(std::move(sandbox))) describe();
  return pods_.merged(pods_.sandbox(uid)->pod);
}

/// The reconciler sees the same pod, and logs the other notes once.
void Agent::report_problems(const Notes& notes, bool may_fail) {
  ++counters_.calls;
  if (!has_problem(notes)) return;
  ++counters_.call_problems;
  notes.begin()->log();
  if (may_fail && settings_.fails_calls && !settings_.is_dry_run) throw Error::bad_input(notes.begin()->text());
}

Wishes Agent::decide(Stage stage, const Pod& pod, const Container& container, bool may_fail) {
  if (settings_.disabled_stages.contains(stage)) return {};
  Notes notes;
  Wishes wishes;
  try {
    if (!pod.fault.empty()) throw Error::bad_input(pod.fault);
    wishes = run_gates({.node = node_, .level = Level::container, .stage = stage, .pod = &pod, .container = &container},
                       notes);
    for (const Mount& mount : wishes.mounts) {
      if (mount.is_made_afresh && !settings_.is_dry_run)
        make_afresh(host::Root(settings_.paths.root).path(mount.source));
    }
  } catch (const Error& error) {
    notes.insert({Note::Kind::problem, "pod " + pod.full_name(), "", error.what()});
  }
  report_problems(notes, may_fail);
  if (paused_.empty() || !paused_.contains(pod.full_name())) return wishes;
  return {.environment = std::move(wishes.environment), .mounts = std::move(wishes.mounts)};
}

Wishes Agent::hand_over(Wishes wishes, const Pod& pod, const std::string& container, const Resources& before) {
  if (settings_.is_dry_run) {
    if (const std::string text = summary(wishes); !text.empty()) {
      log::info("would ask the runtime for: pod {}, container {}: {}", pod.full_name(), container, text);
    }
    return {};
  }
  if (has_resources(wishes) && !pod.uid.empty()) {
    handovers_.insert_or_assign(
        {pod.uid, container},
        Handover{container,
                 before,
                 {.shares = wishes.shares, .quota = wishes.quota, .memory = wishes.memory, .cpus = wishes.cpus}});
  }
  return wishes;
}

void Agent::start_sandbox(Sandbox sandbox) {
  std::unique_lock lock(mutex_);
  if (!machine_->has_kubepods) {
    // The kubelet has only just started.
    lock.unlock();
    try {
      look_again();
    } catch (const Error& error) {
      log::error("{}", error.what());
    }
    lock.lock();
  }
  const Pod pod = learn(std::move(sandbox));
  if (settings_.disabled_stages.contains(Stage::sandbox) || paused_.contains(pod.full_name())) return;
  const std::shared_ptr<const Machine> machine = machine_;
  const NodeState node = node_;
  lock.unlock();
  const auto make_plan = [&] { return plan_new_pod(*machine, node, pod); };
  report_problems(make_plan().notes, true);
  if (settings_.is_dry_run) return;
  try {
    report_changes(apply(*machine, make_plan).changes, *machine, counters_);
  } catch (const Error& error) {
    log::error("pod {}: {}", pod.full_name(), error.what());
  }
}

void Agent::stop_sandbox(const std::string& uid, const std::string& sandbox_id) {
  const std::scoped_lock lock(mutex_);
  if (pods_.remove(uid, sandbox_id)) describe();
}

Wishes Agent::create_container(Sandbox sandbox, const RuntimeContainer& container) {
  const std::scoped_lock lock(mutex_);
  Pod pod = learn(std::move(sandbox));
  // With the proxy in front of a runtime that has NRI, a container comes by twice.
  const Container* known = container_named(pod, container.name);
  const bool is_scaled =
      known != nullptr && container.resources.quota == normalized_quota(known->quota, node_.ratio.value_or(1));
  const Container told = told_container(container, is_scaled ? known->quota : container.resources.quota.value_or(0));
  Wishes wishes = decide(Stage::create, pod, with_spec(told, pod), true);
  pods_.add_container(pod.uid, told);
  drop_what_holds(wishes, container.resources, true);
  return hand_over(std::move(wishes), pod, container.name, container.resources);
}

Wishes Agent::update_container(Sandbox sandbox, const RuntimeContainer& container, const Resources& requested) {
  const std::scoped_lock lock(mutex_);
  Pod pod = learn(std::move(sandbox));
  const Container* known = container_named(pod, container.name);
  const std::int64_t original = known != nullptr ? known->quota : 0;
  // A kubelet may send back the quota that it read from the runtime, which we have scaled already.
  const bool is_echo = known != nullptr && (requested.quota == container.resources.quota ||
                                            requested.quota == normalized_quota(original, node_.ratio.value_or(1)));
  const bool is_resize = requested.quota && !is_echo;
  Container told = told_container(container, is_resize ? *requested.quota : original);
  Wishes wishes = decide(Stage::update, pod, with_spec(told, pod), true);
  // It may be a resize to just that value, which the next list will show.
  if (!is_resize && requested.quota && requested.quota != original && pods_.is_listed(pod.uid)) told.quota = 0;
  pods_.add_container(pod.uid, std::move(told));

  const Resources& old = container.resources;
  const Resources coming{requested.shares ? requested.shares : old.shares,
                         requested.quota ? requested.quota : old.quota,
                         requested.memory ? requested.memory : old.memory, requested.cpus ? requested.cpus : old.cpus};
  drop_what_holds(wishes, coming, false);
  return hand_over(std::move(wishes), pod, container.name, coming);
}

void Agent::remove_container(const std::string& uid, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  pods_.remove_container(uid, id);
}

std::size_t Agent::report_missing_variables(const Pod& pod, const Container& container,
                                            const std::vector<std::string>& environment) const {
  Notes unused;
  const Context context{
      .node = node_, .level = Level::container, .stage = Stage::create, .pod = &pod, .container = &container};
  std::vector<std::string> missing;
  for (const Wish<Variable>& wish : run_gates(context, unused).environment) {
    std::string setting = wish.value.name + "=" + wish.value.value;
    if (std::find(environment.begin(), environment.end(), setting) == environment.end()) missing.push_back(setting);
  }
  if (missing.empty()) return 0;
  log::warning("pod {}, container {} was created without {}; only restarting it can set that", pod.full_name(),
               container.name, join(missing, ", "));
  return 1;
}

std::vector<ContainerUpdate> Agent::synchronize(std::vector<RunningPod> running) {
  const std::scoped_lock lock(mutex_);
  std::set<std::string> sandbox_ids;
  for (const RunningPod& entry : running) sandbox_ids.insert(entry.sandbox.id);
  pods_.keep_sandboxes([&](const Sandbox& sandbox) { return sandbox_ids.contains(sandbox.id); });
  pods_.trust_runtime_ids(true);
  for (const RunningPod& entry : running) {
    const Pod& pod = entry.sandbox.pod;
    const Sandbox* known = pods_.sandbox(pod.uid);
    Pod earlier = known != nullptr ? known->pod : Pod();
    pods_.remove(pod.uid, entry.sandbox.id);
    pods_.add(entry.sandbox);
    // Quotas that add up to the spec's have not been scaled, by us or by koordlet.
    std::int64_t sum = 0;
    for (const RuntimeContainer& container : entry.containers) {
      sum = saturating_sum(sum, std::max<std::int64_t>(container.resources.quota.value_or(0), 0));
    }
    for (const RuntimeContainer& container : entry.containers) {
      const Container* same = container_named(earlier, container.name);
      const std::int64_t remembered = same != nullptr && same->id == container.id ? same->quota : 0;
      const std::int64_t quota = sum == entry.quota ? container.resources.quota.value_or(0) : remembered;
      pods_.add_container(pod.uid, told_container(container, quota));
    }
  }
  awaits_runtime_ = false;
  has_runtime_ = true;
  describe();

  std::vector<ContainerUpdate> updates;
  std::size_t lacking = 0;
  for (const RunningPod& entry : running) {
    const Sandbox* told = pods_.sandbox(entry.sandbox.pod.uid);
    Pod pod = told != nullptr ? pods_.merged(told->pod) : Pod();
    for (std::size_t index = 0; index < entry.containers.size(); ++index) {
      const RuntimeContainer& live = entry.containers[index];
      const Container* container = container_named(pod, live.name);
      if (container == nullptr) continue;
      lacking += report_missing_variables(pod, *container, entry.environments[index]);
      Wishes wishes = has_inputs_ ? decide(Stage::update, pod, *container, false) : Wishes();
      if (container->quota == 0 && live.resources.quota > 0 && !wishes.quota && node_.ratio > 1.0 &&
          settings_.gates.features.is_on("CPUNormalization") && (pod.qos == Qos::ls || pod.qos == Qos::none)) {
        log::warning(
            "pod {}, container {}: its quota is left alone, as it may be scaled already; a list of pods would tell",
            pod.full_name(), live.name);
      }
      drop_what_holds(wishes, live.resources, false);
      wishes = hand_over(std::move(wishes), pod, live.name, live.resources);
      if (has_resources(wishes)) updates.push_back({live.id, std::move(wishes)});
    }
  }
  counters_.containers_without_variables = lacking;
  return updates;
}

std::vector<Change> Agent::take_handovers(const std::vector<Pod>& pods) {
  std::vector<Change> all;
  for (const Pod& pod : pods) {
    for (auto at = handovers_.lower_bound({pod.uid, ""}); at != handovers_.end() && at->first.first == pod.uid;) {
      const std::optional<std::vector<Change>> changes = at->second.changes(pod, *machine_);
      if (changes) all.insert(all.end(), changes->begin(), changes->end());
      at = changes ? handovers_.erase(at) : std::next(at);
    }
  }
  const auto oldest = std::chrono::steady_clock::now() - longest_start;
  std::erase_if(handovers_, [&](const auto& item) {
    return item.second.time < oldest || pods_.sandbox(item.first.first) == nullptr;
  });
  return all;
}

std::optional<Agent::Snapshot> Agent::snapshot() {
  const std::scoped_lock lock(mutex_);
  if (!has_inputs_ || awaits_runtime_) return std::nullopt;
  Snapshot snapshot{machine_, node_, pods_.merged(), node_notes_};
  snapshot.handed_over = take_handovers(snapshot.pods);
  return snapshot;
}

}  // namespace koord::hook
