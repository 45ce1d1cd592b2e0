#pragma once

#include <optional>
#include <string>

#include "hook/gates/pools.hpp"
#include "hook/plan/location.hpp"
#include "host/kernel_features.hpp"

namespace koord::hook {

/// Where the host's files are. A directory that is given is used as it is; the others have their usual place under
/// `root`.
struct HostPaths {
  std::string root;
  std::string cgroups, proc, sys, kubelet, terway, state, run;
  /// The kubelet's cgroupRoot, for a machine with several.
  std::string kubelet_cgroup;

  std::string locate(const std::string& given, std::string_view usual) const;
  std::string state_directory() const { return locate(state, "/var/lib/koordctl"); }
  std::string kubelet_directory() const { return locate(kubelet, "/var/lib/kubelet"); }
  std::string run_directory() const { return locate(run, "/var/run"); }
  std::string systemd_socket() const { return run_directory() + "/systemd/private"; }
};

/// The node that a plan is for, as its kernel and its files have it now. It only reads. Safe in threads.
class TargetNode {
 public:
  /// Throws only if several kubelets' cgroups could be meant.
  explicit TargetNode(HostPaths paths);
  /// One that is not at hand, whose kernel can do everything.
  TargetNode(host::CgroupVersion version, bool systemd);

  /// Throws a could-not-run Error that says what to try.
  void require_kubepods() const;

  /// Null if they cannot be read. A pod whose resize is pending is then left alone.
  std::shared_ptr<const Grants> read_grants() const;
  /// Reading every CPU's files is slow, so `known` is used while the same CPUs are online.
  CpuFacts cpu_facts(const CpuFacts* known = nullptr) const;
  /// Empty if they are not known.
  CpuSet online_cpus() const;
  /// Of the pods that the kubelet has now, in the order of their kube-QoS classes.
  std::vector<std::string> pod_cgroups() const;
  bool has_cgroup(std::string_view cgroup) const { return tree.exists(host::Controller::cpu, cgroup); }
  /// With systemd, crun keeps a container's processes, and a copy of its limits, one level further down.
  std::optional<std::string> inner_cgroup(const std::string& container_cgroup) const;
  /// Of the cgroup's quota.
  std::int64_t period_of(const std::string& cgroup) const;
  /// Whether systemd, too, writes the cgroup's files.
  bool is_unit(std::string_view cgroup) const;
  /// Whether this process runs in that v2 cgroup. Under nsdelegate, it then may not write the files itself.
  bool is_own_cgroup(const std::string& cgroup) const;
  /// Whether the quota `found` is what systemd makes of the quota `written`.
  bool is_rounded_by_systemd(const std::string& cgroup, std::string_view written, std::string_view found) const;

  std::optional<host::CgroupFile> cgroup_file_at(const Location& where) const;
  /// As the host names it.
  std::string path(const Location& where) const;
  /// As this process reaches it. Only for Terway's files and for directories.
  std::string local_path(const Location& where) const;
  /// False once the cgroup or the kernel that had it, or the directory itself, has gone.
  bool exists(const Location& where) const;
  /// Not for what processes have.
  Expected<Content> read(const Location& where) const;
  /// Whether both spell one value.
  bool same(const Location& where, const Content& left, const Content& right) const;

  HostPaths paths;
  host::CgroupTree tree;
  host::SwitchFiles switch_files;
  host::CgroupLayout layout;
  host::KernelFeatures kernel;
  bool has_kubepods = false;
  /// False for a plain directory tree, which no kubelet, runtime or systemd writes.
  bool is_live = false;
  bool is_assumed = false;
};

/// Nothing unless `where` is a kernel switch of a known name.
std::optional<host::Switch> switch_at(const Location& where);

}  // namespace koord::hook
