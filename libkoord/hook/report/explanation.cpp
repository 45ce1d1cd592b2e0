#include "hook/report/explanation.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "hook/apply/apply.hpp"
#include "hook/apply/state.hpp"
#include "hook/plan/oom_scores.hpp"
#include "hook/report/live_tree.hpp"

namespace koord::hook {
namespace {

/// These are shown even if no hook has touched them.
constexpr host::CgroupFile usual_files[] = {host::CgroupFile::shares, host::CgroupFile::quota, host::CgroupFile::memory,
                                            host::CgroupFile::cpus};

std::string asked_amount(std::string_view what, Quantity usual, Quantity batch) {
  std::vector<std::string> parts;
  if (!usual.is_zero()) parts.push_back(fmt::format("{} {}", what, usual.text()));
  if (!batch.is_zero()) parts.push_back(fmt::format("batch-{} {}", what, batch.text()));
  return join(parts, ", ");
}

/// `container` is null for the pod's own cgroup, whose batch resources are the hook's to add up.
std::string what_is_asked(std::optional<host::CgroupFile> file, const Pod& pod, const Container* container) {
  const Amounts& usual = container != nullptr ? container->asked : pod.asked;
  BatchResources batch;
  if (container != nullptr && container->batch) {
    batch = *container->batch;
  } else if (const auto& annotated = pod.batch_spec.value;
             container != nullptr && annotated && annotated->containers.contains(container->name)) {
    batch = annotated->containers.at(container->name);
  }
  const auto has_batch = [](const Container& part) { return part.batch.has_value(); };
  const bool is_sum_of_batch =
      container == nullptr && (pod.batch_spec.value || std::ranges::any_of(pod.containers, has_batch));
  if (is_sum_of_batch && file != host::CgroupFile::cpus && std::ranges::count(usual_files, file) > 0)
    return "as its containers";
  if (file == host::CgroupFile::shares) {
    return asked_amount("cpu request", Quantity::of_millis(usual.cpu_request), Quantity::of_units(batch.cpu_request));
  }
  if (file == host::CgroupFile::quota) {
    return asked_amount("cpu limit", Quantity::of_millis(usual.cpu_limit), Quantity::of_units(batch.cpu_limit));
  }
  if (file == host::CgroupFile::memory) {
    return asked_amount("memory limit", Quantity::of_units(usual.memory_limit), Quantity::of_units(batch.memory_limit));
  }
  const bool has_own_cpus = file == host::CgroupFile::cpus && container != nullptr && pod.has_own_cpus();
  return has_own_cpus ? "CPUs " + pod.resource_status.value->cpus.text() : "";
}

/// Empty unless the same hook still wants a value there.
std::string reason_in(const Desired& desired, const Location& where, std::string_view hook, const TargetNode& target) {
  const auto of = [&](const auto& wanted) { return wanted && wanted->hook == hook ? wanted->reason : ""; };
  if (where.kind == Location::Kind::cookies) return of(desired.cookie);
  if (where.kind == Location::Kind::oom_scores) return of(desired.oom_score);
  switch (target.cgroup_file_at(where).value_or(host::CgroupFile::period)) {
    case host::CgroupFile::shares: return of(desired.shares);
    case host::CgroupFile::quota: return of(desired.quota);
    case host::CgroupFile::memory:
    case host::CgroupFile::memory_and_swap: return of(desired.memory);
    case host::CgroupFile::cpus: return of(desired.cpus);
    case host::CgroupFile::bvt: return of(desired.bvt);
    default: return "";
  }
}

Content read_now(const TargetNode& target, const Location& where) {
  if (where.kind == Location::Kind::cookies) return read_cookies(target, where.cgroup);
  if (where.kind != Location::Kind::oom_scores) return target.read(where).value_or(Content());
  const std::vector<std::string> scores = read_oom_scores(target, where.cgroup);
  return scores.empty() ? Content() : scores.front();
}

Pod find_running_pod(const ObservedNode& node, const std::string& name) {
  const std::vector<Pod> pods = node.running_pods();
  std::vector<std::string> names;
  for (const Pod& pod : pods) {
    if (pod.full_name() == name) return pod;
    names.push_back(pod.full_name());
  }
  const auto listed = std::ranges::find(node.inputs.pods, name, &Pod::full_name);
  if (listed != node.inputs.pods.end()) {
    throw Error::bad_input(fmt::format("the pod {} has no cgroup on this node", name), {},
                           listed->fault.empty() ? "hook plan --assume shows what it would get" : listed->fault);
  }
  const std::string guess = did_you_mean(name, std::vector<std::string_view>(names.begin(), names.end()));
  throw Error::bad_input(fmt::format("no pod {} is known to run here", name), {},
                         guess.empty() ? "give the node's pods with -f, --kubelet-url or --kube-api" : guess);
}

class Explainer {
 public:
  Explainer(const ObservedNode& node, const Pod& pod)
      : target_(node.target), journal_(read_journal(node.target.paths)), cgroup_(cgroup_of(pod, node.target.layout)) {
    result_ = {.pod = pod, .knows_spec = node.is_listed(pod)};
    const Pauses pauses = read_pauses(target_.paths);
    if (const auto pause = pauses.find(pod.full_name()); pause != pauses.end()) {
      result_.is_paused = true;
      result_.pause_end = pause->second;
    }
    if (!result_.knows_spec || !node.has_all_inputs) return;
    Diagnostics of_node;
    state_ = node.state(of_node);
    result_.plan = plan_node(target_, *state_, list_of(node.inputs.pods), read_paused_pods(target_.paths),
                             earlier_values(target_));
    result_.plan.diagnostics.merge(of_node);
  }

  Explanation explain() {
    const Pod& pod = result_.pod;
    Effects effects = read_pod_effects(target_, cgroup_);
    Effect whole = whole_pod_effect(target_, cgroup_, effects);
    add_kills_in_status(pod.containers, whole);
    result_.cgroups.push_back({"pod", pod.full_name(), cgroup_, values_of(cgroup_, Level::pod, nullptr), whole});
    effects.erase(cgroup_);
    for (const Container& container : pod.containers) add_container(container, effects);
    for (const auto& [cgroup, effect] : effects) add_other_cgroup(cgroup, effect);
    drop_other_pods();
    return std::move(result_);
  }

 private:
  /// Takes its effect out of `effects`.
  void add_container(const Container& container, Effects& effects) {
    ExplainedCgroup explained{"container", container.name};
    const std::optional<std::string> name = cgroup_name_of(container, target_.layout);
    if (const auto found = effects.extract(name ? host::child_path(cgroup_, *name) : "")) {
      explained.cgroup = found.key();
      explained.values = values_of(found.key(), Level::container, &container);
      explained.effect = found.mapped();
    }
    add_kills_in_status({&container, 1}, explained.effect);
    result_.cgroups.push_back(std::move(explained));
  }

  /// The sandbox, or a container that is newer than the inputs.
  void add_other_cgroup(const std::string& cgroup, const Effect& effect) {
    const std::string name = cgroup.substr(cgroup_.size() + 1);
    const bool is_sandbox = name == find_sandbox(result_.pod, target_);
    std::vector<ExplainedValue> values = values_of(cgroup, Level::sandbox, nullptr);
    if (is_sandbox) std::erase_if(values, [](const ExplainedValue& value) { return !value.set && !value.pending; });
    if (values.empty()) return;
    result_.cgroups.push_back(
        {is_sandbox ? "sandbox" : "container", is_sandbox ? "sandbox" : name, cgroup, values, effect});
  }

  std::vector<Location> locations_in(const std::string& cgroup) const {
    std::vector<Location> locations;
    const auto add = [&](const Location& where) {
      const bool is_new = std::ranges::count(locations, where) == 0;
      if (where.cgroup == cgroup && where.kind != Location::Kind::directory && is_new) locations.push_back(where);
    };
    for (const host::CgroupFile file : usual_files) {
      add({Location::Kind::cgroup_file, cgroup, std::string(host::file_name(file, target_.tree.version()))});
    }
    for (const auto& [where, entry] : journal_) add(where);
    for (const Change& change : result_.plan.changes) add(change.where);
    return locations;
  }

  std::vector<ExplainedValue> values_of(const std::string& cgroup, Level level, const Container* container) const {
    const Pod& pod = result_.pod;
    Diagnostics in_plan_already;
    const Desired desired =
        state_ ? run_hooks({.node = *state_, .level = level, .pod = &pod, .container = container}, in_plan_already)
               : Desired();
    std::vector<ExplainedValue> values;
    for (const Location& where : locations_in(cgroup)) {
      ExplainedValue value{.where = where, .in_kernel = read_now(target_, where)};
      value.from_kubelet = value.in_kernel;
      if (level != Level::sandbox) value.asked = what_is_asked(target_.cgroup_file_at(where), pod, container);
      add_changes(desired, value);
      if (value.in_kernel || value.set || value.pending) values.push_back(std::move(value));
    }
    return values;
  }

  void add_changes(const Desired& desired, ExplainedValue& value) const {
    const std::vector<Change>& changes = result_.plan.changes;
    if (const auto change = std::ranges::find(changes, value.where, &Change::where); change != changes.end()) {
      value.pending = {change->to, change->hook, change->reason};
    }
    const auto found = journal_.find(value.where);
    if (found == journal_.end() || found->second.ours.empty()) return;
    const JournalEntry& entry = found->second;
    const bool is_ours = entry.holds_ours(target_, value.where, value.in_kernel);
    value.from_kubelet = entry.before;
    value.has_drifted = value.in_kernel && !is_ours;
    // The reason that the hook gives now may be for another value than it set.
    const bool is_outdated = value.pending && !target_.same(value.where, value.pending->value, entry.ours.front());
    value.set = {is_ours ? value.in_kernel : entry.ours.front(), entry.hook,
                 is_outdated ? "" : reason_in(desired, value.where, entry.hook, target_)};
  }

  void drop_other_pods() {
    Plan& plan = result_.plan;
    const Subject own = Subject::of(result_.pod);
    const auto is_others = [&](const auto& planned) { return planned.subject.pod != own.pod; };
    plan.changes.clear();
    std::erase_if(plan.environment, is_others);
    std::erase_if(plan.mounts, is_others);
    std::erase_if(plan.devices, is_others);
    std::erase_if(plan.diagnostics, [&](const Diagnostic& diagnostic) {
      const std::string& subject = diagnostic.subject;
      const bool is_relevant = subject.empty() || subject == own.text || subject.starts_with(own.text + ",");
      return !is_relevant || diagnostic.kind == Diagnostic::Kind::skipped;
    });
  }

  const TargetNode& target_;
  const Journal journal_;
  const std::string cgroup_;
  std::optional<NodeState> state_;  // nothing if the hooks cannot be run for the pod
  Explanation result_;
};

}  // namespace

Explanation explain_pod(const ObservedNode& node, const std::string& name) {
  node.target.require_kubepods();
  return Explainer(node, find_running_pod(node, name)).explain();
}

}  // namespace koord::hook
