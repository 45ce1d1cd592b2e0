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
