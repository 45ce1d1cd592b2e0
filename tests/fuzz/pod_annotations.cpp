// The texts that a runtime's NRI calls carry: Koordinator's annotations, and cgroup names.
#include "hook/model/pod.hpp"
#include "host/cgroup_layout.hpp"
#include "target.hpp"

void koord::fuzz::pod_annotations(std::string_view bytes) {
  hook::Pod pod;
  namespace key = koordinator::annotation;
  for (const std::string_view name :
       {key::resource_status, key::device_allocated, key::extended_resource_spec, key::cpu_qos, key::network_qos}) {
    pod.take_annotation(name, bytes);
  }
  require(bytes.empty() || pod.bandwidth.value || !pod.bandwidth.fault.empty(), "an annotation is read or is a fault");
  if (const auto& limits = pod.bandwidth.value)
    require(limits->ingress >= 0 && limits->egress >= 0, "no limit is negative");
  if (const auto cgroup = host::cgroup_of_parent(bytes))
    require(host::is_safe_path(*cgroup), "a cgroup's path is safe");
  if (const auto name = host::name_in_cgroups_path(bytes))
    require(host::is_safe_name(*name), "a cgroup's name is safe");
}
