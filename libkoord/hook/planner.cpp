#include "hook/planner.hpp"

#include <fmt/core.h>

#include "hook/comparison.hpp"
#include "hook/cookies.hpp"

namespace koord::hook {
namespace {

using host::child_path;

class Planner {
 public:
  Planner(const Machine& machine, const NodeState& node, SandboxNames* sandboxes)
      : machine_(machine), node_(node), comparison_(machine, plan_), cookies_(machine), sandboxes_(sandboxes) {
    if (sandboxes_ != nullptr) known_sandboxes_.swap(*sandboxes_);
  }

  void add_node(const PodList& pods) {
    comparison_.compare_node(run_gates({.node = node_, .level = Level::node, .pods = pods}, plan_.notes));
    for (const KubeQos tier : host::kube_qos_classes) {
      compare(node_.layout.tier(tier), run_gates({.node = node_, .level = Level::kube_qos, .tier = tier}, plan_.notes),
              [&] { return tier == KubeQos::guaranteed ? "all pods" : fmt::format("{} pods", kube_qos_name(tier)); });
    }
    for (const HostApplication& application : node_.slo.host_applications) add_application(application);
  }

  void add_pod(const Pod& pod, Stage stage) {
    if (!pod.fault.empty()) return note(Note::Kind::problem, pod, pod.fault);
    if (pod.has_ended()) return;
    if (!pod.unknown_qos.empty()) {
      note(Note::Kind::warning, pod,
           fmt::format("the qosClass label \"{}\" is not LSE, LSR, LS, BE or SYSTEM", pod.unknown_qos));
    }
    std::string cgroup = cgroup_of(pod, node_.layout);
    if (cgroup.empty() && !machine_.is_imagined) {
      return note(Note::Kind::skipped, pod, "it has no uid, so it is not running here; see plan --assume");
    }
    if (cgroup.empty()) cgroup = node_.layout.pod(pod.kube_qos, fmt::format("<{}.{}>", pod.ns, pod.name));

    Wishes wishes = run_gates({.node = node_, .level = Level::pod, .stage = stage, .pod = &pod}, plan_.notes);
    if (wishes.quota) leave_room_for_containers(pod, cgroup, *wishes.quota);
    if (!compare(cgroup, wishes, [&] { return "pod " + pod.full_name(); })) return note_absent(pod, cgroup, nullptr);
    if (stage != Stage::reconcile) return;
    if (pod.is_kata) return note(Note::Kind::skipped, pod, "its containers' cgroups are inside a Kata machine");
    add_sandbox(pod, cgroup);
    for (const Container& container : pod.containers) {
      if (!container.has_ended) add_container(pod, cgroup, container);
    }
  }

  void note(Note::Kind kind, const Pod& pod, std::string message) {
    plan_.notes.insert({kind, "pod " + pod.full_name(), "", std::move(message)});
  }

  Plan finish() {
    cookies_.finish(plan_);
    put_in_order(plan_.changes, machine_);
    return std::move(plan_);
  }

 private:
  /// False if the cgroup turns out not to exist.
  bool compare(const std::string& cgroup, const Wishes& wishes, const Comparison::Subject& subject) {
    if (!comparison_.compare_cgroup(cgroup, wishes, subject)) return false;
    if (!wishes.cookie) return true;
    if (!machine_.is_imagined && !machine_.tree.exists(host::Controller::cpu, cgroup)) return false;
    cookies_.add(cgroup, subject(), *wishes.cookie, plan_);
    return true;
  }

  void add_application(const HostApplication& application) {
    const std::string subject = "host application " + application.name;
    const std::optional<std::string> path = host::cleaned_path(application.path);
    if (!path) {
      plan_.notes.insert({Note::Kind::problem, subject, "",
                          fmt::format("\"{}\" is not a path below its base cgroup", application.path)});
      return;
    }
    const std::string cgroup = child_path(application.base ? node_.layout.tier(*application.base) : "", *path);
    const Context context{.node = node_, .level = Level::host_application, .application = &application};
    if (!compare(cgroup, run_gates(context, plan_.notes), [&] { return subject; })) {
      plan_.notes.insert({Note::Kind::skipped, subject, "", "there is no cgroup " + cgroup});
    }
  }

  /// A v1 kernel refuses a container whose quota is above its pod's, and the kubelet asks for the full one.
  void leave_room_for_containers(const Pod& pod, const std::string& cgroup, Wish<std::int64_t>& quota) const {
    if (machine_.is_imagined || machine_.tree.version() != host::CgroupVersion::v1 || quota.value <= 0) return;
    for (const Container& container : pod.containers) {
      if (container.has_ended || container.quota <= quota.value) continue;
      const std::optional<std::string> name = cgroup_name_of(container, node_.layout);
      if (name && machine_.tree.exists(host::Controller::cpu, child_path(cgroup, *name))) continue;
      quota.value = container.quota;
      quota.reason = fmt::format("the container {} has yet to start, and will ask for this much", container.name);
    }
  }

  void add_sandbox(const Pod& pod, const std::string& cgroup) {
    Wishes wishes = run_gates({.node = node_, .level = Level::sandbox, .pod = &pod}, plan_.notes);
    if (wishes.cpus && wishes.cpus->value.empty()) wishes.cpus.reset();
    if (!wishes.concerns_cgroup()) return;
    const auto is_at = [&](const std::string& name) {
      return compare(child_path(cgroup, name), wishes, [&] { return fmt::format("pod {}, sandbox", pod.full_name()); });
    };
    if (auto known = known_sandboxes_.extract(cgroup); known && is_at(known.mapped())) {
      sandboxes_->insert(std::move(known));
      return;
    }
    const std::optional<std::string> name =
        machine_.is_imagined ? node_.layout.container_name("containerd://<sandbox>") : find_sandbox(pod, machine_);
    if (name && is_at(*name) && sandboxes_ != nullptr) sandboxes_->emplace(cgroup, *name);
  }

  void add_container(const Pod& pod, const std::string& cgroup, const Container& container) {
    Wishes wishes =
        run_gates({.node = node_, .level = Level::container, .pod = &pod, .container = &container}, plan_.notes);
    const auto subject = [&] { return fmt::format("pod {}, container {}", pod.full_name(), container.name); };
    for (Wish<Variable>& wish : wishes.environment) plan_.environment.push_back({subject(), std::move(wish)});
    if (wishes.cpus && wishes.cpus->value.empty()) wishes.cpus.reset();
    if (!wishes.concerns_cgroup()) return;

    std::optional<std::string> name = cgroup_name_of(container, node_.layout);
    if (!name && machine_.is_imagined) name = node_.layout.container_name("containerd://<" + container.name + ">");
    if (!name && !container.id.empty()) {
      note(Note::Kind::problem, pod,
           fmt::format("the container id \"{}\" names no cgroup of containerd, Docker, Pouch or CRI-O", container.id));
    } else if (!name || !compare(child_path(cgroup, *name), wishes, subject)) {
      note_absent(pod, cgroup, &container);
    }
  }

  void note_absent(const Pod& pod, const std::string& cgroup, const Container* container) {
    const bool has_pod = container != nullptr && machine_.tree.exists(host::Controller::cpu, cgroup);
    note(Note::Kind::skipped, pod,
         has_pod ? fmt::format("the container {} is not running", container->name) : "there is no cgroup " + cgroup);
  }

  const Machine& machine_;
  const NodeState& node_;
  Plan plan_;
  Comparison comparison_;
  CookiePlanner cookies_;
  SandboxNames* sandboxes_;
  SandboxNames known_sandboxes_;
};

}  // namespace

PodList list_of(const std::vector<Pod>& pods) {
  PodList list;
  for (const Pod& pod : pods) list.push_back(&pod);
  return list;
}

NodeState describe_node(const Settings& settings, const Inputs& inputs, const PodList& pods, const Machine& machine,
                        const CpuFacts& facts, Notes& notes) {
  const NodeSlo slo = inputs.slo.value_or(NodeSlo());
  for (const std::string& warning : slo.warnings) notes.insert({Note::Kind::warning, "", "", warning});
  const bool needs_pools = settings.features.is_on("CPUSetAllocator");
  return {.settings = settings,
          .slo = slo,
          .ratio = inputs.node ? inputs.node->ratio : std::nullopt,
          .pools = needs_pools ? work_out_pools(inputs, pods, facts, notes) : std::nullopt,
          .kernel = machine.kernel,
          .layout = machine.layout};
}

Plan plan_node(const Machine& machine, const NodeState& node, const PodList& pods, const PausedPods& paused,
               SandboxNames* sandboxes) {
  Planner planner(machine, node, sandboxes);
  planner.add_node(pods);
  for (const Pod* pod : pods) {
    if (!paused.empty() && paused.contains(pod->full_name())) {
      planner.note(Note::Kind::skipped, *pod, "it is paused");
    } else {
      planner.add_pod(*pod, Stage::reconcile);
    }
  }
  return planner.finish();
}

Plan plan_new_pod(const Machine& machine, const NodeState& node, const Pod& pod) {
  Planner planner(machine, node, nullptr);
  planner.add_pod(pod, Stage::sandbox);
  return planner.finish();
}

std::string cgroup_of(const Pod& pod, const host::CgroupLayout& layout) {
  return !pod.cgroup.empty() || pod.uid.empty() ? pod.cgroup : layout.pod(pod.kube_qos, pod.uid);
}

std::optional<std::string> cgroup_name_of(const Container& container, const host::CgroupLayout& layout) {
  return container.cgroup_name.empty() ? layout.container_name(container.id) : container.cgroup_name;
}

std::optional<std::string> find_sandbox(const Pod& pod, const Machine& machine) {
  const std::string cgroup = cgroup_of(pod, machine.layout);
  if (!pod.sandbox_name.empty()) return pod.sandbox_name;
  const bool has_cpusets = machine.tree.exists(host::Controller::cpuset, cgroup);
  std::vector<std::string> names =
      machine.tree.children(has_cpusets ? host::Controller::cpuset : host::Controller::cpu, cgroup);
  for (const Container& container : pod.containers) std::erase(names, cgroup_name_of(container, machine.layout));
  // CRI-O's monitors have cgroups beside the containers', and its sandbox is not a scope.
  std::erase_if(names, [](const std::string& name) {
    return name.starts_with("crio-conmon-") || (name.starts_with("crio-") && name.ends_with(".scope"));
  });
  return names.size() == 1 ? std::optional(names.front()) : std::nullopt;
}

}  // namespace koord::hook
