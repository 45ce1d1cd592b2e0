// The texts that a runtime's NRI calls carry: Koordinator's annotations, and cgroup names.
#include "hook/pod.hpp"
#include "host/cgroup_layout.hpp"
#include "target.hpp"

void koord::fuzz::pod_marks(std::string_view bytes) {
  hook::Pod pod;
  for (const std::string_view key :
       {"scheduling.koordinator.sh/resource-status", "scheduling.koordinator.sh/device-allocated",
        "node.koordinator.sh/extended-resource-spec", "koordinator.sh/cpuQOS", "koordinator.sh/networkQOS"}) {
    require(hook::Pod::reads_key(key), "the hooks read this annotation");
    pod.take_annotation(key, bytes);
  }
  if (const auto& limits = pod.bandwidth.value)
    require(limits->ingress >= 0 && limits->egress >= 0, "no limit is negative");
  if (const auto cgroup = host::cgroup_of_parent(bytes))
    require(host::is_safe_path(*cgroup), "a cgroup's path is safe");
  if (const auto name = host::name_in_cgroups_path(bytes))
    require(host::is_safe_name(*name), "a cgroup's name is safe");
}
