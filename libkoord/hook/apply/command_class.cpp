#include "hook/apply/command_class.hpp"

#include <csignal>

#include "base/log.hpp"
#include "hook/apply/executor.hpp"
#include "hook/apply/state.hpp"

namespace koord::hook {
namespace {

using host::CgroupFile;
using host::Controller;

/// Without a NodeSLO, every class is enabled, under the policy that the request implies.
NodeState node_for(const TargetNode& target, const Inputs& inputs, const CommandRequest& request) {
  Diagnostics diagnostics;
  const Settings settings{.feature_gates = parse_feature_gates({"CoreSched=true"})};
  NodeState node = describe_node(settings, inputs, list_of(inputs.pods), target, target.cpu_facts(), diagnostics);
  if (inputs.slo) return node;
  node.knows_slo = true;
  node.slo.cpu_policy = request.group ? CpuPolicy::core_sched : CpuPolicy::group_identity;
  node.slo.lsr.cpu = default_cpu_qos(QosClass::lsr);
  node.slo.ls.cpu = default_cpu_qos(QosClass::ls);
  node.slo.be.cpu = default_cpu_qos(QosClass::be);
  return node;
}

void require_cookies(const TargetNode& target) {
  if (target.kernel.cookies != host::CookieSupport::works) {
    throw Error::could_not_run(fmt::format("--core-sched-group: {}", host::cookie_obstacle(target.kernel.cookies)),
                               "see koordctl hook doctor");
  }
  for (const KubeQos kube_qos : kube_qos_classes) {
    if (host::same_value(CgroupFile::bvt,
                         target.tree.read(CgroupFile::bvt, target.layout.qos_cgroup(kube_qos)).value_or("0"), "0"))
      continue;
    throw Error::could_not_run("--core-sched-group: this node uses group identity, which excludes core scheduling");
  }
}

/// A run that was killed, or whose command left processes behind, could not remove its cgroup.
void remove_leftovers(const TargetNode& target) {
  for (const std::string& name : target.tree.children(Controller::cpu, "")) {
    const std::optional<CommandCgroup> command = CommandCgroup::parse(name);
    if (command && ::kill(command->owner, 0) != 0 && errno == ESRCH) host::OwnCgroup::remove_if_empty(name);
  }
}

}  // namespace

CommandRequest CommandRequest::parse(const std::string& qos, const std::string& cpus,
                                     std::optional<std::string> group) {
  const std::optional<CpuSet> list = CpuSet::parse(cpus);
  if (!list) throw Error::bad_input("--cpus is not a CPU list such as 0-3,8");
  CommandRequest request{koordinator::parse_qos_class(qos), *list, std::move(group)};
  if (list->empty() && (request.qos == QosClass::lse || request.qos == QosClass::lsr)) {
    throw Error::bad_input(fmt::format("--qos {} needs --cpus", qos));
  }
  if (request.group && !kube::is_label_value(*request.group)) {
    throw Error::bad_input("--core-sched-group is not a label value");
  }
  return request;
}

CommandClass::CommandClass(const TargetNode& target, const Inputs& inputs, const CommandRequest& request)
    : target_(target), inputs_(inputs), node_(node_for(target, inputs, request)) {
  if (const ClassQos* qos = node_.slo.class_of(request.qos)) cpu_qos_ = qos->cpu;
  if (request.group) {
    require_cookies(target);
    group_ = cookie_group(*request.group, cpu_qos_);
  }
  CpuSet cpus = request.cpus;
  if (cpus.empty() && node_.pools && (inputs.node || inputs.topology || !inputs.pods.empty())) {
    if (request.qos == QosClass::ls) cpus = node_.pools->all_shared;
    if (request.qos == QosClass::system) cpus = node_.pools->system;
  }
  if (const CpuSet online = host::ids_of(target.cpu_facts().cpus); !online.empty() && !online.contains(cpus)) {
    throw Error::bad_input(fmt::format("the CPUs {} are not among this machine's, {}", cpus.text(), online.text()));
  }

  remove_leftovers(target);
  std::vector controllers = {Controller::cpu};
  if (!cpus.empty()) controllers.push_back(Controller::cpuset);
  cgroup_.emplace(CommandCgroup{::getpid(), group_}.name(), controllers);
  if (!cpus.empty()) set(CgroupFile::cpus, cpus.text());
  set_priority(request.qos);
}

void CommandClass::set(CgroupFile cgroup_file, const std::string& text) const {
  const Expected<void> written = target_.tree.write(cgroup_file, cgroup_->name(), text);
  if (!written) throw Error::could_not_run(fmt::format("cannot write {} to {}", text, written.error().text()));
}

void CommandClass::set_priority(QosClass qos) const {
  const host::KernelFeatures& kernel = target_.kernel;
  if (qos == QosClass::be)
    set(CgroupFile::shares, host::kernel_text(CgroupFile::shares, target_.tree.version(), host::least_shares));
  if (node_.slo.cpu_policy == CpuPolicy::core_sched && cpu_qos_.sched_idle) {
    if (kernel.cpu_idle || target_.tree.read(CgroupFile::idle, cgroup_->name())) {
      set(CgroupFile::idle, "1");
    } else {
      log::warning("unsupported: the kernel has no cpu.idle");
    }
  }
  if (group_ || node_.slo.cpu_policy != CpuPolicy::group_identity || cpu_qos_.group_identity == 0) return;
  // Only the node's NodeSLO, or its switch, can tell that no cookies are about.
  const bool is_safe = inputs_.slo || kernel.state(host::Switch::group_identity) || !kernel.can_set_cookies();
  if (kernel.bvt && kernel.state(host::Switch::group_identity) != false && is_safe) {
    set(CgroupFile::bvt, std::to_string(cpu_qos_.group_identity));
  } else if (inputs_.slo) {
    log::warning("unsupported: group identity is {}", kernel.bvt ? "switched off" : "not in this kernel");
  }
}

void CommandClass::admit(pid_t pid) const {
  if (!group_) {
    cgroup_->admit(pid);
    return;
  }
  // Two commands that start together must not each found the group.
  const StateLock lock(target_.paths);
  Plan plan;
  CookiePlanner planner(target_);
  for (const Pod& pod : inputs_.pods) {
    const Desired desired = run_hooks({.node = node_, .level = Level::sandbox, .pod = &pod}, plan.diagnostics);
    if (desired.cookie && desired.cookie->value == group_ && !pod.uid.empty() && pod.fault.empty()) {
      planner.add(cgroup_of(pod, node_.layout), Subject::of(pod), *desired.cookie, plan);
    }
  }
  std::vector<Change> changes = {{.where = {Location::Kind::cookies, cgroup_->name(), "cgroup.procs"},
                                  .cookies = planner.way_into(*group_, plan)}};
  changes[0].cookies.targets = {pid};
  cgroup_->admit(pid);
  carry_out(changes, target_);
  if (changes[0].status != Change::Status::applied) {
    throw Error::could_not_run("cannot give the command its cookie: " + changes[0].error);
  }
}

}  // namespace koord::hook
