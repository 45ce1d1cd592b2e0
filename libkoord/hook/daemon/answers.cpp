#include "hook/daemon/answers.hpp"

#include <algorithm>

#include "hook/model/units.hpp"
#include "hook/plan/planner.hpp"

namespace koord::hook {
namespace {

using host::CgroupFile;

/// Nothing for a container that is being created.
Content in_kernel(CgroupFile file, const ContainerCall& call, const TargetNode& target) {
  if (call.trigger == Trigger::create_container || call.container.cgroup_name.empty()) return std::nullopt;
  const std::string cgroup = host::child_path(cgroup_of(call.pod, target.layout), call.container.cgroup_name);
  const Expected<std::string> text = target.tree.read(file, target.inner_cgroup(cgroup).value_or(cgroup));
  return text ? Content(*text) : std::nullopt;
}

/// To a runtime, this quota is not set. A new container then has none, and a running one keeps what it has.
constexpr std::int64_t quota_not_set = 0;

bool runs_with_crun_and_systemd(const Pod& pod, const TargetNode& target) {
  if (!target.layout.is_systemd()) return false;
  const std::string cgroup = cgroup_of(pod, target.layout);
  return std::ranges::any_of(target.tree.children(host::Controller::cpu, cgroup), [&](const std::string& name) {
    return target.inner_cgroup(host::child_path(cgroup, name)).has_value();
  });
}

/// With systemd, crun 1.21 overflows on a quota of -1, and holds the container's scope to 1 ms in each period.
void lift_quota_for_crun(Desired& desired, Trigger trigger) {
  if (trigger == Trigger::create_container) {
    desired.quota->value = quota_not_set;
  } else {
    desired.quota.reset();
  }
}

/// What the container would have without the hooks, which want `ours`.
std::int64_t kubelets_shares(const ContainerCall& call, std::int64_t ours) {
  if (call.from_kubelet.shares) return *call.from_kubelet.shares;
  const Container* listed = call.pod.container_named(call.container.name);
  if (call.pod.has_spec && listed != nullptr) return shares_of(listed->granted.cpu_request);
  return call.coming.shares == ours ? host::least_shares : call.coming.shares.value_or(host::least_shares);
}

/// Since 1.33, which also brought the file of grants, the kubelet puts the shares that the runtime reports into the
/// container's status as its cpu request. The scheduler and the kubelet then count a batch request as a usual one.
/// containerd reports an NRI plugin's shares after any update, and the runtime proxy's from the start.
bool would_become_request(const ContainerCall& call, const NodeState& node) {
  if (node.grants == nullptr) return false;
  const bool is_from_proxy = call.container.id.empty();
  return call.trigger == Trigger::update_container || node.kubelet_updates_containers() || is_from_proxy;
}

void fit_shares(Desired& desired, const ContainerCall& call, const NodeState& node) {
  if (would_become_request(call, node)) {
    desired.shares->value = kubelets_shares(call, desired.shares->value);
    desired.shares->reason = "the kubelet's, until the next pass";
  }
  if (desired.shares->value == call.coming.shares) desired.shares.reset();
}

bool resizes_quota(const ContainerCall& call) {
  return call.trigger == Trigger::update_container && call.from_kubelet.quota.has_value();
}

void fit_quota(Desired& desired, const ContainerCall& call, const NodeState& node) {
  const Resources& values = call.coming;
  const std::int64_t usual = desired.quota->value;
  const std::int64_t now = values.quota.value_or(unlimited);
  desired.quota->value = values.in_own_period(usual);
  // Raised to the kernel's least in a short period, it could exceed its pod's, and the container would not start.
  const bool was_raised = desired.quota->value == host::least_quota &&
                          quota_for_usual_period(host::least_quota, values.period.value_or(0)) > usual;
  const bool is_safe = !was_raised || now > host::least_quota;
  // The kernel's least quota can be both our old value and the new grant, which the journal must then hear of.
  const bool may_mislead_journal = desired.scaled_quota && node.ratio.value_or(1) != 1 && resizes_quota(call) &&
                                   call.container.resources.quota == now;
  const bool is_worth_asking = desired.quota->value == now ? may_mislead_journal : is_safe;
  if (!is_worth_asking || (desired.scaled_quota && now < 0)) desired.quota.reset();
}

void fit_memory(Desired& desired, const Resources& values, const NodeState& node, Trigger trigger) {
  const std::int64_t limit = desired.memory->value;
  // CRI-O creates no container with a limit of -1. NRI copies a limit to that of swap, which runc must then write.
  const bool is_refused = (limit == unlimited && trigger == Trigger::create_container) || node.kernel.lacks_swap_limit;
  if (is_refused || limit == values.memory.value_or(unlimited)) desired.memory.reset();
}

void fit_cpus(Desired& desired, const ContainerCall& call, const NodeState& node) {
  CpuSet& cpus = desired.cpus->value;
  if (desired.cpus_are_shared && call.coming.cpus) cpus -= node.pools.value().doubtful - *call.coming.cpus;
  if (desired.cpus_are_shared && call.from_kubelet.cpus) {
    // What is missing from the kubelet's shared CPUs, it has pinned since we last read its state.
    const CpuSet& shared = node.pools.value().kubelets_shared;
    if (const CpuSet pinned = shared - *call.from_kubelet.cpus; pinned != shared && !pinned.contains(cpus)) {
      cpus -= pinned;
    }
  }
  if (cpus == call.coming.cpus.value_or(CpuSet()) || (desired.cpus_are_shared && cpus.empty())) desired.cpus.reset();
}

void leave_cpus(Desired& desired, const ContainerCall& call, const Pools& pools, const TargetNode& target) {
  const DesiredValue<CpuSet>& to_leave = *desired.cpus_to_leave;
  std::optional<CpuSet> own = call.from_kubelet.cpus;
  // An update writes the runtime's whole record again, whose cpuset may be one that the reconciler has since widened.
  if (!own && call.coming.cpus) {
    own = CpuSet::parse(in_kernel(CgroupFile::cpus, call, target).value_or(call.coming.cpus->text()));
  }
  if (!own && to_leave.value.empty()) return;
  const CpuSet cpus = (own && !own->empty() ? *own : pools.all) - to_leave.value;
  if (cpus.empty() || cpus == call.coming.cpus.value_or(pools.all)) return;
  desired.cpus = {cpus, to_leave.hook, to_leave.reason};
}

}  // namespace

void fit_to_runtime(Desired& desired, const ContainerCall& call, const NodeState& node, const TargetNode& target) {
  if (desired.shares) fit_shares(desired, call, node);
  if (desired.quota) fit_quota(desired, call, node);
  if (desired.quota && desired.quota->value == unlimited && runs_with_crun_and_systemd(call.pod, target)) {
    lift_quota_for_crun(desired, call.trigger);
  }
  if (desired.memory) fit_memory(desired, call.coming, node, call.trigger);
  if (desired.cpus) fit_cpus(desired, call, node);
  if (desired.cpus_to_leave) leave_cpus(desired, call, node.pools.value(), target);
}

Handover handover_of(const Desired& answer, const ContainerCall& call, const TargetNode& target) {
  Handover handover{call.pod.full_name(), cgroup_of(call.pod, target.layout), call.container.name,
                    call.container.cgroup_name};
  constexpr std::size_t most_values = 6;
  handover.values.reserve(most_values);
  const host::CgroupVersion version = target.tree.version();
  const auto add = [&](CgroupFile file, const auto& given, std::string text, Content coming, bool is_kubelets) {
    Content before = is_kubelets ? std::nullopt : in_kernel(file, call, target);
    handover.values.push_back({file, before ? std::move(before) : std::move(coming), std::move(text), std::nullopt,
                               std::string(given.hook), given.reason});
  };
  const auto add_number = [&](CgroupFile file, const auto& given, std::optional<std::int64_t> Resources::* member) {
    if (!given) return;
    const std::optional<std::int64_t> number = call.coming.*member;
    Content coming = number ? Content(host::kernel_text(file, version, *number)) : std::nullopt;
    if (coming && file == CgroupFile::quota && version == host::CgroupVersion::v2 && call.coming.period) {
      *coming += " " + std::to_string(*call.coming.period);
    }
    add(file, *given, host::kernel_text(file, version, given->value), coming, (call.from_kubelet.*member).has_value());
  };
  add_number(CgroupFile::shares, answer.shares, &Resources::shares);
  if (answer.shares && version == host::CgroupVersion::v2) {
    handover.values.back().or_else = std::to_string(host::quadratic_weight(answer.shares->value));
  }
  add_number(CgroupFile::quota, answer.quota, &Resources::quota);
  if (answer.quota) handover.values.back().is_resize = resizes_quota(call);
  if (answer.quota && answer.quota->value == quota_not_set) {
    handover.values.back().given = host::kernel_text(CgroupFile::quota, version, unlimited);
    // Without a quota, crun does not tell systemd of the period either.
    if (version == host::CgroupVersion::v1 && call.coming.period) {
      add(CgroupFile::period, *answer.quota, std::to_string(host::usual_period), std::to_string(*call.coming.period),
          true);
    }
  }
  add_number(CgroupFile::memory, answer.memory, &Resources::memory);
  // A runtime gives memory and swap together the same limit.
  if (version == host::CgroupVersion::v1) add_number(CgroupFile::memory_and_swap, answer.memory, &Resources::memory);
  if (answer.cpus && !answer.cpus->value.empty()) {
    add(CgroupFile::cpus, *answer.cpus, answer.cpus->value.text(),
        call.coming.cpus ? Content(call.coming.cpus->text()) : std::nullopt, call.from_kubelet.cpus.has_value());
  }
  return handover;
}

}  // namespace koord::hook
