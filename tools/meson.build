# Every executable is declared here, so that they all land in one directory, where the dispatcher finds them.

tool_common = static_library(
  'tool-common', 'common/command.cpp', 'common/help.cpp', 'common/kube_options.cpp',
  dependencies: [libkoord_dep, dependency('CLI11'), tuning['cold']['dependency']],
  override_options: ['unity=off'] + tuning['cold']['options'],
)
tool_dep = declare_dependency(
  link_with: tool_common, include_directories: '.', dependencies: [libkoord_dep, tuning['cold']['dependency']],
)
subcommand = {
  'install': true, 'install_dir': private_dir, 'install_rpath': '$ORIGIN', 'override_options': tuning['cold']['options'],
}

prefix_from_bin = ''
foreach part : get_option('bindir').split('/')
  prefix_from_bin += '../'
endforeach
programs += executable(
  'koordctl', 'koordctl/main.cpp',
  include_directories: '../libkoord',
  cpp_args: [
    '-DKOORD_PRIVATE_DIR_FROM_BIN="@0@"'.format(prefix_from_bin + private_dir),
    '-DKOORD_EXAMPLES_FROM_BIN="@0@"'.format(prefix_from_bin + examples_dir),
  ],
  dependencies: tuning['cold']['dependency'],
  # It runs before every command, and loading the C++ library would take it twice as long.
  link_args: ['-static-libstdc++', '-static-libgcc', '-Wl,--gc-sections'],
  override_options: tuning['cold']['options'],
  install: true,
)

if 'simulate' in commands
  subdir('simulate')
  programs += executable('koordctl-simulate', simulate_sources, dependencies: [allocator_dep, tool_dep],
    kwargs: subcommand)
  programs += executable('koordctl-simulate-snapshot', 'snapshot/main.cpp', dependencies: tool_dep,
    kwargs: subcommand)
endif

if 'hook' in commands
  subdir('hook')
  programs += executable('koordctl-hook', hook_sources, dependencies: hook_deps, kwargs: subcommand)
  if has_grpc
    subdir('hook/serve')
    programs += executable('koordctl-hook-serve', hook_serve_sources, dependencies: [hook_deps, libkoord_rpc_dep],
      kwargs: subcommand)
  endif
endif

if 'health' in commands
  subdir('health')
  programs += executable('koordctl-health', health_sources, dependencies: health_deps, kwargs: subcommand)
  if has_grpc
    programs += executable('koordctl-device-plugin', 'device-plugin/main.cpp',
      dependencies: [health_deps, libkoord_rpc_dep], kwargs: subcommand)
  endif
endif
