#include "hook/command_class.hpp"

#include <csignal>

#include "base/log.hpp"
#include "hook/state.hpp"

namespace koord::hook {
namespace {

using host::Controller;
using host::Knob;

/// Without a NodeSLO, every class is enabled, under the policy that the request implies.
NodeState node_for(const Machine& machine, const Inputs& inputs, const CommandRequest& request) {
  Notes notes;
  const Settings settings{.features = Features({"CoreSched=true"})};
  NodeState node = describe_node(settings, inputs, list_of(inputs.pods), machine, machine.cpu_facts(notes), notes);
  if (inputs.slo) return node;
  node.slo.cpu_policy = request.group ? CpuPolicy::core_sched : CpuPolicy::group_identity;
  node.slo.lsr.cpu = default_cpu_qos(Qos::lsr);
  node.slo.ls.cpu = default_cpu_qos(Qos::ls);
  node.slo.be.cpu = default_cpu_qos(Qos::be);
  return node;
}

void require_cookies(const Machine& machine) {
  if (machine.kernel.cookies != host::CookieSupport::works) {
    throw Error::could_not_run(fmt::format("--core-sched-group: {}", host::cookie_obstacle(machine.kernel.cookies)),
                               "see koordctl hook doctor");
  }
  for (const KubeQos tier : host::kube_qos_classes) {
    if (host::same_value(Knob::bvt, machine.tree.read(Knob::bvt, machine.layout.tier(tier)).value_or("0"), "0"))
      continue;
    throw Error::could_not_run("--core-sched-group: this node uses group identity, which excludes core scheduling");
  }
}

/// A run that was killed, or whose command left processes behind, could not remove its cgroup.
void remove_leftovers(const Machine& machine) {
  for (const std::string& name : machine.tree.children(Controller::cpu, "")) {
    const std::optional<CommandCgroup> command = CommandCgroup::parse(name);
    if (command && ::kill(command->owner, 0) != 0 && errno == ESRCH) host::OwnCgroup::remove_if_empty(name);
  }
}

}  // namespace

CommandClass::CommandClass(const Machine& machine, const Inputs& inputs, const CommandRequest& request)
    : machine_(machine), inputs_(inputs), node_(node_for(machine, inputs, request)) {
  if (const ClassQos* qos = node_.slo.class_of(request.qos)) cpu_qos_ = qos->cpu;
  if (request.group) {
    require_cookies(machine);
    group_ = cookie_group(*request.group, cpu_qos_);
  }
  CpuSet cpus = request.cpus;
  if (cpus.empty() && node_.pools && (inputs.node || inputs.topology || !inputs.pods.empty())) {
    if (request.qos == Qos::ls) cpus = node_.pools->all_shared;
    if (request.qos == Qos::system) cpus = node_.pools->system;
  }
  Notes unused;
  if (const CpuSet online = host::ids_of(machine.cpu_facts(unused).cpus); !online.empty() && !online.contains(cpus)) {
    throw Error::bad_input(fmt::format("the CPUs {} are not among this machine's, {}", cpus.text(), online.text()));
  }

  remove_leftovers(machine);
  std::vector controllers = {Controller::cpu};
  if (!cpus.empty()) controllers.push_back(Controller::cpuset);
  cgroup_.emplace(CommandCgroup{::getpid(), group_}.name(), controllers);
  if (!cpus.empty()) set(Knob::cpus, cpus.text());
  set_priority(request.qos);
}

void CommandClass::set(Knob knob, const std::string& text) const {
  const Expected<void> written = machine_.tree.write(knob, cgroup_->name(), text);
  if (!written) throw Error::could_not_run(fmt::format("cannot write {} to {}", text, written.error().text()));
}

void CommandClass::set_priority(Qos qos) const {
  const host::KernelFeatures& kernel = machine_.kernel;
  if (qos == Qos::be) set(Knob::shares, host::kernel_text(Knob::shares, machine_.tree.version(), host::least_shares));
  if (node_.slo.cpu_policy == CpuPolicy::core_sched && cpu_qos_.sched_idle) {
    kernel.cpu_idle || machine_.tree.read(Knob::idle, cgroup_->name())
        ? set(Knob::idle, "1")
        : log::warning("unsupported: the kernel has no cpu.idle");
  }
  if (group_ || node_.slo.cpu_policy != CpuPolicy::group_identity || cpu_qos_.group_identity == 0) return;
  // Only the node's NodeSLO, or its switch, can tell that no cookies are about.
  const bool is_safe = inputs_.slo || kernel.state(host::Switch::group_identity) || !kernel.can_set_cookies();
  if (kernel.bvt && kernel.state(host::Switch::group_identity) != false && is_safe) {
    set(Knob::bvt, std::to_string(cpu_qos_.group_identity));
  } else if (inputs_.slo) {
    log::warning("unsupported: group identity is {}", kernel.bvt ? "switched off" : "not in this kernel");
  }
}

void CommandClass::admit(pid_t pid) const {
  if (!group_) return cgroup_->admit(pid);
  // Two commands that start together must not each found the group.
  const StateLock lock(machine_.paths.state_directory());
  Plan plan;
  CookiePlanner planner(machine_);
  for (const Pod& pod : inputs_.pods) {
    const Wishes wishes = run_gates({.node = node_, .level = Level::sandbox, .pod = &pod}, plan.notes);
    if (wishes.cookie && wishes.cookie->value == group_ && !pod.uid.empty() && pod.fault.empty()) {
      planner.add(cgroup_of(pod, node_.layout), "", *wishes.cookie, plan);
    }
  }
  std::vector<Change> changes = {{.where = {Location::Kind::cookies, cgroup_->name(), "cgroup.procs"},
                                  .cookies = planner.way_into(*group_, plan)}};
  changes[0].cookies.targets = {pid};
  cgroup_->admit(pid);
  carry_out(changes, machine_);
  if (changes[0].outcome != Change::Outcome::applied) {
    throw Error::could_not_run("cannot give the command its cookie: " + changes[0].error);
  }
}

}  // namespace koord::hook
