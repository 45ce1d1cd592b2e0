# What `health` and `device-plugin serve` share.
health_options = static_library('health-options', 'monitor_options.cpp', dependencies: tool_dep)
health_deps = declare_dependency(link_with: health_options, dependencies: tool_dep)
health_sources = files('ack_command.cpp', 'check_command.cpp', 'fleet_command.cpp', 'history_command.cpp',
                       'list_command.cpp', 'main.cpp', 'silence_command.cpp')
