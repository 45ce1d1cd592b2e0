hook_options = static_library('hook-options', 'options.cpp', dependencies: tool_dep)
hook_deps = declare_dependency(link_with: hook_options, dependencies: tool_dep)
hook_sources = files('change_commands.cpp', 'exec_command.cpp', 'look_commands.cpp', 'main.cpp')
