spdlog_dep = dependency('spdlog')
# Only the link line: spdlog's compiler flags are for log.cpp, which sets them itself.
libkoord_deps += spdlog_dep.partial_dependency(link_args: true, links: true, includes: true)
libkoord_sources += files(
  'child.cpp',
  'cpu_set.cpp',
  'destination.cpp',
  'duration.cpp',
  'error.cpp',
  'file_guard.cpp',
  'file_stamp.cpp',
  'log.cpp',
  'output.cpp',
  'parallel.cpp',
  'platform_linux.cpp',
  'prometheus.cpp',
  'quantity.cpp',
  'spool.cpp',
  'staged_file.cpp',
  'stop_signals.cpp',
  'table.cpp',
  'text.cpp',
  'timestamp.cpp',
)
