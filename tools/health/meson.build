# What `health` and `device-plugin serve` share.
health_monitor = static_library(
  'health-monitor', 'monitor.cpp', 'node_condition.cpp', 'publisher.cpp', 'workload_source.cpp',
  dependencies: tool_dep,
)
health_deps = declare_dependency(link_with: health_monitor, dependencies: tool_dep)
health_sources = files('check_command.cpp', 'fleet_command.cpp', 'list_command.cpp', 'main.cpp')
