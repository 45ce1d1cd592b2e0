# Every executable is declared here, so that they all land in one directory, where the dispatcher finds them.

tool_common = static_library('tool-common', 'common/command.cpp', dependencies: [libkoord_dep, dependency('CLI11')])
tool_dep = declare_dependency(link_with: tool_common, include_directories: '.', dependencies: libkoord_dep)
subcommand = {'install': true, 'install_dir': private_dir, 'install_rpath': '$ORIGIN'}
version_define = '-DKOORD_VERSION="@0@"'.format(meson.project_version())

subdir('net')

prefix_from_bin = ''
foreach part : get_option('bindir').split('/')
  prefix_from_bin += '../'
endforeach
executable(
  'koordctl', 'koordctl/main.cpp',
  cpp_args: [
    version_define,
    '-DKOORD_PRIVATE_DIR_FROM_BIN="@0@"'.format(prefix_from_bin + private_dir),
    '-DKOORD_EXAMPLES_FROM_BIN="@0@"'.format(prefix_from_bin + examples_dir),
  ],
  install: true,
)

# simulate

# hook

# health and device-plugin

# network adapters
executable(
  'koordctl-simulate-snapshot', 'snapshot/kinds.cpp', 'snapshot/main.cpp', 'snapshot/trimmer.cpp',
  dependencies: net_dep, kwargs: subcommand,
)
