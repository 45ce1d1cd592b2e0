#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/cpu_set.hpp"
#include "hook/model/diagnostic.hpp"
#include "host/kernel_features.hpp"

namespace koord::hook {

template <typename T>
struct DesiredValue {
  T value;
  std::string_view hook;
  std::string reason;
};

/// Of a container's environment.
struct Variable {
  std::string name;
  std::string value;
};

/// A host path, bound into the container.
struct Mount {
  std::string source;
  std::string destination;
  /// The source is to be made an empty directory that anyone may write, whenever the container is created.
  bool is_empty_dir = false;
};

/// A character device of the host's, at the same path in the container.
struct Device {
  std::string path;
  unsigned major_number = 0;
  unsigned minor_number = 0;
};

/// Every Mount with `is_empty_dir` is directly in a directory of this name.
constexpr std::string_view hami_caches_directory = "containers";

struct SwitchState {
  host::Switch which;
  bool on;
};

struct TerwayFile {
  std::string_view name;
  std::optional<std::string> content;  // nothing: no such file
};
constexpr std::string_view terway_global_file = "global_bps_config";
constexpr std::string_view terway_pod_file = "pod.json";

/// The state that the hooks want for one Context. What is absent is left alone. Numbers are in cgroup v1's units, and
/// the quota is for the usual period.
struct Desired {
  std::optional<DesiredValue<std::int64_t>> shares, quota, memory, bvt, idle;
  /// The empty set asks for the parent's CPUs, which only the runtime proxy can pass on.
  std::optional<DesiredValue<CpuSet>> cpus;
  /// `cpus` is a pool, and so is right only if all the exclusive CPUs are known.
  bool cpus_are_shared = false;
  /// Other pods' own CPUs, for a cgroup whose cpuset is otherwise not ours to choose. It gets back those that are free
  /// again.
  std::optional<DesiredValue<CpuSet>> cpus_to_leave;
  /// The kubelet's quota, if `quota` is that one, scaled. Where the kubelet enforces none, none is to be set.
  std::optional<std::int64_t> scaled_quota;
  /// The kubelet may have yet to write `scaled_quota`.
  bool follows_resize = false;
  /// As when a runtime sets `memory`.
  bool memory_includes_swap = false;
  /// The group whose cookie the tasks share, or nothing for no cookie.
  std::optional<DesiredValue<std::optional<std::string>>> cookie;
  std::vector<DesiredValue<Variable>> environment;
  std::vector<DesiredValue<Mount>> mounts;
  /// The PCI addresses of RDMA functions, which find_rdma_devices() turns into `devices`.
  std::optional<DesiredValue<std::vector<std::string>>> rdma_functions;
  std::vector<DesiredValue<Device>> devices;
  /// The oom_score_adj of the cgroup's processes.
  std::optional<DesiredValue<std::int64_t>> oom_score;
  std::vector<DesiredValue<SwitchState>> switches;
  std::vector<DesiredValue<TerwayFile>> files;
  std::vector<Diagnostic> diagnostics;
  std::string_view hook;  // the one that is running

  template <typename T>
  void set(std::optional<DesiredValue<T>>& member, std::type_identity_t<T> value, std::string reason) {
    member = DesiredValue<T>{std::move(value), hook, std::move(reason)};
  }
  template <typename T>
  void add(std::vector<DesiredValue<T>>& list, std::type_identity_t<T> value, std::string reason) {
    list.push_back({std::move(value), hook, std::move(reason)});
  }
  void report(Diagnostic::Kind kind, std::string message) {
    diagnostics.push_back({kind, "", std::string(hook), std::move(message)});
  }

  /// Whether it has any of the values that a runtime can give a container.
  bool has_resources() const { return shares || quota || memory || cpus; }
  bool concerns_cgroup() const { return has_resources() || cpus_to_leave || bvt || idle || cookie || oom_score; }
};

}  // namespace koord::hook
