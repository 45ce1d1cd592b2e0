# What `health` and `device-plugin serve` share.
health_monitor = static_library(
  'health-monitor', 'monitor.cpp', 'node_condition.cpp', 'publisher.cpp', 'workload_source.cpp',
  dependencies: net_dep,
)
health_monitor_dep = declare_dependency(link_with: health_monitor, dependencies: net_dep)
health_sources = files('check_command.cpp', 'fleet_command.cpp', 'list_command.cpp', 'main.cpp')

# Loading libkoord, libstdc++ and the libraries behind them would cost a third of a sweep, and a sick node may be unable
# to. So `health` links just the objects that it uses, and standalone/ replaces the two that need C++ libraries.
health_parts = []
foreach part : [tool_common, net, health_monitor]
  health_parts += part.extract_all_objects(recursive: false)
endforeach
health_sources += files('standalone/json_parser.cpp', 'standalone/log_and_format.cpp')
standalone_flags = ['-static-libstdc++', '-static-libgcc', '-Wl,--gc-sections', '-Wl,--exclude-libs,ALL']
# mold packs them without the symbol version that glibc then insists on.
if cpp.get_linker_id() == 'ld.bfd' and cpp.has_header_symbol('elf.h', 'DT_RELR')
  standalone_flags += '-Wl,-z,pack-relative-relocs'
endif
standalone_dep = declare_dependency(
  link_with: [static_library('health-parts', objects: health_parts), libkoord_parts],
  link_args: cpp.get_supported_link_arguments(standalone_flags),
  # The shared libraries come last, for whatever the static ones leave undefined.
  dependencies: [
    tool_dep.partial_dependency(compile_args: true, includes: true),
    cpp.find_library('yaml', static: true, required: false), libkoord_deps, dependency('dl'),
  ],
)
