libkoord_sources += files(
  'cpu_topology.cpp',
  'pod_logs.cpp',
  'root.cpp',
)

# Readers for the health checks.
libkoord_sources += files(
  'device_stats.cpp',
  'kernel_log.cpp',
  'mount_table.cpp',
  'system_stats.cpp',
  'task_stat.cpp',
)

# What the hooks write to. It goes into their library.
if 'hook' in commands
  host_for_hooks = static_library(
    'koord-host-for-hooks',
    'cgroup_files.cpp',
    'cgroup_layout.cpp',
    'cgroup_tree.cpp',
    'core_sched.cpp',
    'kernel_features.cpp',
    'own_cgroup.cpp',
    'systemd_units.cpp',
    include_directories: '..',
    dependencies: [common_deps, dependency('libcgroup'), dependency('libsystemd'), tuned['dependency']],
    override_options: libkoord_options,
  )
endif
