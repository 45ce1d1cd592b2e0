#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/kube_qos.hpp"

/// Where the kubelet and the runtimes put their cgroups. The pods' names follow pkg/kubelet/cm/cgroup_manager_linux.go
/// and pod_container_manager_linux.go.
namespace koord::host {

class CgroupTree;

/// With systemd, crun makes this cgroup inside a container's.
constexpr std::string_view cruns_inner_cgroup = "container";

/// Of a child of a kube-QoS cgroup, under either driver.
bool is_pod_cgroup_name(std::string_view name);

/// "parent/name", or the one that is not empty.
std::string child_path(std::string_view parent, std::string_view name);
/// One step down: not empty, ".", or "..", and without a slash or a control character.
bool is_safe_name(std::string_view name);
/// One or more safe names, with single slashes between them.
bool is_safe_path(std::string_view path);
/// `path` without empty parts, if that is safe.
std::optional<std::string> cleaned_path(std::string_view path);

/// The cgroup that a runtime means by a pod's cgroup parent, which may be a bare systemd slice.
std::optional<std::string> cgroup_of_parent(std::string_view parent);
/// The last name of the cgroup that an OCI cgroups path means: "/a/b/id", or "a.slice:prefix:id".
std::optional<std::string> name_in_cgroups_path(std::string_view path);

class CgroupLayout {
 public:
  /// `kubepods` is the kubelet's top cgroup, whose name tells the driver: "kubepods", "kubepods.slice",
  /// "kubelet.slice/kubelet-kubepods.slice".
  explicit CgroupLayout(std::string kubepods);
  CgroupLayout() : CgroupLayout("kubepods.slice") {}

  /// The kubelet's top cgroups that are nearest to `below`, at most three levels down. Those that hold pods hide those
  /// that do not, which a change of driver leaves behind.
  static std::vector<CgroupLayout> find(const CgroupTree& tree, const std::string& below);

  bool is_systemd() const { return !slice_stem_.empty(); }
  std::string_view driver() const { return is_systemd() ? "systemd" : "cgroupfs"; }

  const std::string& qos_cgroup(KubeQos qos) const { return qos_cgroups_[static_cast<int>(qos)]; }
  std::string pod(KubeQos qos, std::string_view uid) const;
  /// The name of a container's cgroup, from its status's "containerd://ID". Nothing for an unknown runtime.
  std::optional<std::string> container_name(std::string_view container_id) const;

 private:
  std::string slice_stem_;  // "kubelet-kubepods"
  std::string qos_cgroups_[3];
};

}  // namespace koord::host
