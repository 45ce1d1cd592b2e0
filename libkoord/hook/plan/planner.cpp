#include "hook/plan/planner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "hook/plan/comparison.hpp"
#include "hook/plan/cookies.hpp"
#include "hook/plan/oom_scores.hpp"
#include "hook/plan/rdma_devices.hpp"
#include "hook/plan/unlisted_pods.hpp"
#include "host/systemd_units.hpp"

namespace koord::hook {
namespace {

using host::child_path;

Subject subject_of_class(KubeQos qos) {
  return {qos == KubeQos::guaranteed ? "all pods" : fmt::format("{} pods", kube_qos_name(qos))};
}

class Planner {
 public:
  Planner(const TargetNode& target, const NodeState& node, const PodList& pods, EarlierValue earlier_value,
          SandboxNames* sandboxes)
      : target_(target),
        node_(node),
        pods_(pods),
        comparison_(
            target, node, [this]() -> const CpuSet& { return doubtful_cpus(); }, std::move(earlier_value), plan_),
        cookies_(target),
        sandboxes_(sandboxes) {
    if (sandboxes_ != nullptr) known_sandboxes_.swap(*sandboxes_);
  }

  void add_node() {
    comparison_.compare_node(run_hooks({.node = node_, .level = Level::node, .pods = pods_}, plan_.diagnostics));
    for (const KubeQos kube_qos : kube_qos_classes) {
      compare(node_.layout.qos_cgroup(kube_qos),
              run_hooks({.node = node_, .level = Level::kube_qos, .kube_qos = kube_qos}, plan_.diagnostics),
              [&] { return subject_of_class(kube_qos); });
    }
    for (const HostApplication& application : node_.slo.host_applications) add_application(application);
  }

  void add_pod(const Pod& listed, Trigger trigger) {
    const std::optional<Pod> granted = node_.grants ? as_granted(listed, *node_.grants) : std::nullopt;
    const Pod& pod = granted ? *granted : listed;
    if (!pod.fault.empty()) report(Diagnostic::Kind::problem, pod, pod.fault);
    if (!pod.fault.empty() || pod.has_ended) return;
    if (!pod.unknown_qos.empty()) {
      report(Diagnostic::Kind::warning, pod,
             fmt::format("the qosClass label \"{}\" is not LSE, LSR, LS, BE or SYSTEM", pod.unknown_qos));
    }
    std::string cgroup = cgroup_of(pod, node_.layout);
    if (cgroup.empty() && !target_.is_assumed) {
      report(Diagnostic::Kind::skipped, pod, "it has no uid, so it is not running here; see plan --assume");
      return;
    }
    if (cgroup.empty()) cgroup = node_.layout.pod(pod.kube_qos, fmt::format("<{}.{}>", pod.ns, pod.name));
    if (is_being_made(pod) && target_.has_cgroup(cgroup) &&
        target_.tree.children(host::Controller::cpu, cgroup).empty()) {
      report(Diagnostic::Kind::skipped, pod, "it has no sandbox yet");
      return;
    }

    Desired desired =
        run_hooks({.node = node_, .level = Level::pod, .trigger = trigger, .pod = &pod}, plan_.diagnostics);
    if (desired.quota) leave_room_for_containers(pod, cgroup, *desired.quota);
    if (desired.quota) leave_room_for_rounding(cgroup, desired);
    if (!compare(cgroup, desired, [&] { return Subject::of(pod); })) {
      report_absent(pod, cgroup, nullptr);
    } else if (trigger == Trigger::reconcile) {
      add_containers(pod, cgroup);
    }
  }

  void report(Diagnostic::Kind kind, const Pod& pod, std::string message) {
    plan_.diagnostics.insert({kind, Subject::of(pod).text, "", std::move(message)});
  }

  Plan finish() {
    cookies_.finish(plan_);
    put_in_order(plan_.changes, target_);
    return std::move(plan_);
  }

 private:
  /// What the kubelet or the runtime has yet to write into a new cgroup must not be taken for their values.
  bool is_being_made(const Pod& pod) const {
    const auto has_id = [](const Container& container) { return !container.id.empty(); };
    return target_.is_live && pod.cgroup.empty() && std::ranges::none_of(pod.containers, has_id);
  }

  /// False if the cgroup turns out not to exist.
  bool compare(const std::string& cgroup, const Desired& desired, const Comparison::DescribeSubject& subject) {
    if (!comparison_.compare_cgroup(cgroup, desired, subject)) return false;
    if (!desired.cookie && !desired.oom_score) return true;
    if (!target_.is_assumed && !target_.has_cgroup(cgroup)) return false;
    if (desired.cookie) cookies_.add(cgroup, subject(), *desired.cookie, plan_);
    if (desired.oom_score) compare_oom_scores(target_, cgroup, *desired.oom_score, subject(), plan_);
    return true;
  }

  bool compare_container(const std::string& cgroup, Desired& desired, const Comparison::DescribeSubject& subject) {
    const std::optional<std::string> inner = target_.inner_cgroup(cgroup);
    // Only the inner cgroup tells that the kubelet wants no quota, as crun 1.21 then gives the outer one a tiny one.
    if (inner && desired.scaled_quota && has_no_quota(*inner)) desired.quota.reset();
    if (!compare(cgroup, desired, subject)) return false;
    if (inner) comparison_.compare_cgroup(*inner, desired, subject);
    return true;
  }

  bool has_no_quota(const std::string& cgroup) const {
    const std::string text = target_.tree.read(host::CgroupFile::quota, cgroup).value_or("");
    return host::parse_number(host::CgroupFile::quota, text) == host::unlimited;
  }

  const CpuSet& doubtful_cpus() {
    if (!doubtful_cpus_) doubtful_cpus_ = node_.pools.value().doubtful | cpus_of_unlisted_pods(target_, pods_);
    return *doubtful_cpus_;
  }

  void add_application(const HostApplication& application) {
    const std::string subject = "host application " + application.name;
    const std::optional<std::string> path = host::cleaned_path(application.path);
    if (!path) {
      plan_.diagnostics.insert(
          {Diagnostic::Kind::problem, subject, "", "its cgroupPath is not a path below its base cgroup"});
      return;
    }
    const std::string cgroup = child_path(application.base ? node_.layout.qos_cgroup(*application.base) : "", *path);
    const Context context{.node = node_, .level = Level::host_application, .application = &application};
    if (!compare(cgroup, run_hooks(context, plan_.diagnostics), [&] { return Subject{subject}; })) {
      plan_.diagnostics.insert({Diagnostic::Kind::skipped, subject, "", "there is no cgroup " + cgroup});
    }
  }

  /// A v1 kernel refuses a container whose quota is above its pod's, and the kubelet asks for the full one.
  void leave_room_for_containers(const Pod& pod, const std::string& cgroup, DesiredValue<std::int64_t>& quota) const {
    if (target_.is_assumed || target_.tree.version() != host::CgroupVersion::v1 || quota.value <= 0) return;
    for (const Container& container : pod.containers) {
      if (container.has_ended) continue;
      if (container.quota_of_resize > quota.value) {
        quota.value = container.quota_of_resize;
        quota.reason = fmt::format("the container {} is being resized, and may ask for this much", container.name);
      }
      if (container.quota <= quota.value) continue;
      const std::optional<std::string> name = cgroup_name_of(container, node_.layout);
      if (name && !container.is_starting && target_.has_cgroup(child_path(cgroup, *name))) continue;
      quota.value = container.quota;
      quota.reason = fmt::format("the container {} has yet to start, and will ask for this much", container.name);
    }
  }

  /// A runtime rounds a container's quota up for systemd, and a v1 kernel refuses one above its pod's. So a pod's is
  /// rounded up too, as the kubelet does.
  void leave_room_for_rounding(const std::string& cgroup, Desired& desired) const {
    if (target_.tree.version() != host::CgroupVersion::v1 || !target_.is_unit(cgroup)) return;
    const auto rounded = [](std::int64_t quota) { return host::quota_kept_by_systemd(quota, host::usual_period); };
    if (rounded(desired.quota->value) != desired.quota->value) desired.quota->reason += ", rounded up for systemd";
    desired.quota->value = rounded(desired.quota->value);
    if (desired.scaled_quota) desired.scaled_quota = rounded(*desired.scaled_quota);
  }

  void add_containers(const Pod& pod, const std::string& cgroup) {
    if (pod.is_kata) {
      report(Diagnostic::Kind::skipped, pod, "its containers' cgroups are inside a Kata machine");
      return;
    }
    if (!is_being_made(pod)) add_sandbox(pod, cgroup);
    for (const Container& container : pod.containers) {
      if (!container.has_ended && !container.is_starting) add_container(pod, cgroup, container);
    }
  }

  void add_sandbox(const Pod& pod, const std::string& cgroup) {
    Desired desired = run_hooks({.node = node_, .level = Level::sandbox, .pod = &pod}, plan_.diagnostics);
    if (desired.cpus && desired.cpus->value.empty()) desired.cpus.reset();
    if (!desired.concerns_cgroup()) return;
    const auto is_at = [&](const std::string& name) {
      return compare_container(child_path(cgroup, name), desired, [&] { return Subject::sandbox_of(pod); });
    };
    if (auto known = known_sandboxes_.extract(cgroup); known && is_at(known.mapped())) {
      sandboxes_->insert(std::move(known));
      return;
    }
    const std::optional<std::string> name =
        target_.is_assumed ? node_.layout.container_name("containerd://<sandbox>") : find_sandbox(pod, target_);
    if (name && is_at(*name) && sandboxes_ != nullptr) sandboxes_->emplace(cgroup, *name);
  }

  void add_container(const Pod& pod, const std::string& cgroup, const Container& container) {
    Desired desired =
        run_hooks({.node = node_, .level = Level::container, .pod = &pod, .container = &container}, plan_.diagnostics);
    const auto subject = [&] { return Subject::container_of(pod, container.name); };
    for (auto& variable : desired.environment) plan_.environment.push_back({subject(), std::move(variable)});
    for (auto& mount : desired.mounts) plan_.mounts.push_back({subject(), std::move(mount)});
    find_rdma_devices(target_, pod, desired, plan_.diagnostics);
    for (auto& device : desired.devices) plan_.devices.push_back({subject(), std::move(device)});
    if (desired.cpus && desired.cpus->value.empty()) desired.cpus.reset();
    if (!desired.concerns_cgroup()) return;

    std::optional<std::string> name = cgroup_name_of(container, node_.layout);
    if (!name && target_.is_assumed) name = node_.layout.container_name("containerd://<" + container.name + ">");
    if (!name && !container.id.empty()) {
      report(Diagnostic::Kind::problem, pod,
             fmt::format("the id of the container {} names no cgroup of containerd, Docker or CRI-O", container.name));
    } else if (!name || !compare_container(child_path(cgroup, *name), desired, subject)) {
      report_absent(pod, cgroup, &container);
    }
  }

  void report_absent(const Pod& pod, const std::string& cgroup, const Container* container) {
    const bool has_pod = container != nullptr && target_.has_cgroup(cgroup);
    report(Diagnostic::Kind::skipped, pod,
           has_pod ? fmt::format("the container {} is not running", container->name) : "there is no cgroup " + cgroup);
  }

  const TargetNode& target_;
  const NodeState& node_;
  const PodList& pods_;
  std::optional<CpuSet> doubtful_cpus_;
  Plan plan_;
  Comparison comparison_;
  CookiePlanner cookies_;
  SandboxNames* sandboxes_;
  SandboxNames known_sandboxes_;
};

}  // namespace

Plan plan_node(const TargetNode& target, const NodeState& node, const PodList& pods, const PausedPods& paused,
               const EarlierValue& earlier_value, SandboxNames* sandboxes) {
  Planner planner(target, node, pods, earlier_value, sandboxes);
  planner.add_node();
  for (const Pod* pod : pods) {
    if (!paused.empty() && paused.contains(pod->full_name())) {
      planner.report(Diagnostic::Kind::skipped, *pod, "it is paused");
    } else {
      planner.add_pod(*pod, Trigger::reconcile);
    }
  }
  return planner.finish();
}

Plan plan_new_pod(const TargetNode& target, const NodeState& node, const Pod& pod) {
  const PodList pods = {&pod};
  Planner planner(target, node, pods, {}, nullptr);
  planner.add_pod(pod, Trigger::run_pod_sandbox);
  return planner.finish();
}

Plan plan_empty_dirs(const TargetNode& target, const Pod& pod, const std::string& container, const Desired& desired) {
  Plan plan;
  for (const auto& [mount, hook, reason] : desired.mounts) {
    if (!mount.is_empty_dir) continue;
    const Location where{Location::Kind::directory, cgroup_of(pod, target.layout), mount.source};
    const Expected<Content> mode = target.read(where);
    if (!mode) throw Error::could_not_run("cannot read " + mode.error().text());
    // Even with the right mode it is a change, as what an earlier run of the container left must go.
    plan.changes.push_back({where, *mode, "0777", std::string(hook), reason, Subject::container_of(pod, container)});
  }
  return plan;
}

}  // namespace koord::hook
