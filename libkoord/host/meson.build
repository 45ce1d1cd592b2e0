libkoord_sources += files(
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

# What the hooks write to.
libkoord_deps += dependency('libcgroup')
libkoord_sources += files(
  'cgroup_files.cpp',
  'cgroup_layout.cpp',
  'cgroup_tree.cpp',
  'core_sched.cpp',
  'cpu_topology.cpp',
  'kernel_features.cpp',
  'own_cgroup.cpp',
)

if 'hook' in commands
  libkoord_deps += dependency('libsystemd')
  libkoord_sources += files('systemd_units.cpp')
endif
