spdlog_dep = dependency('spdlog')
# Only the link line: spdlog's compiler flags are for log.cpp, which sets them itself.
libkoord_deps += spdlog_dep.partial_dependency(link_args: true, links: true, includes: true)
libkoord_sources += files(
  'cpu_set.cpp',
  'duration.cpp',
  'error.cpp',
  'log.cpp',
  'output.cpp',
  'parallel.cpp',
  'quantity.cpp',
  'table.cpp',
  'text.cpp',
  'timestamp.cpp',
)
