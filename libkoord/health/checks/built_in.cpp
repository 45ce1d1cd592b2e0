#include "health/checks/built_in.hpp"

namespace koord::health {

extern const CheckKind band_width_check, cpu_idle_time_check, cpu_request_check, d_process_num_check, device_io_check,
    file_descriptor_check, free_memory_check, load5_check, mem_request_check, mountpoint_inode_check,
    mountpoint_storage_check, pod_num_check, process_num_check, z_process_num_check, clock_sync_check, conntrack_check,
    inotify_check, kernel_log_check, kubelet_check, oom_kills_check, pressure_check, read_only_mounts_check,
    container_runtime_check, node_ready_check, service_restarts_check, certificate_expiry_check, memory_errors_check,
    software_raid_check, link_flaps_check, thermal_throttling_check;

std::span<const CheckKind* const> built_in_checks() {
  static const CheckKind* const checks[] = {
      &band_width_check,
      &cpu_idle_time_check,
      &cpu_request_check,
      &d_process_num_check,
      &device_io_check,
      &file_descriptor_check,
      &free_memory_check,
      &load5_check,
      &mem_request_check,
      &mountpoint_inode_check,
      &mountpoint_storage_check,
      &pod_num_check,
      &process_num_check,
      &z_process_num_check,
      &clock_sync_check,
      &conntrack_check,
      &inotify_check,
      &kernel_log_check,
      &kubelet_check,
      &oom_kills_check,
      &pressure_check,
      &read_only_mounts_check,
      &container_runtime_check,
      &node_ready_check,
      &service_restarts_check,
      &certificate_expiry_check,
      &memory_errors_check,
      &software_raid_check,
      &link_flaps_check,
      &thermal_throttling_check,
  };
  return checks;
}

}  // namespace koord::health
