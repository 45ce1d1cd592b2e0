# Every executable is declared here, so that they all land in one directory, where the dispatcher finds them.

tool_common = static_library('tool-common', 'common/command.cpp', dependencies: [libkoord_dep, dependency('CLI11')])
tool_dep = declare_dependency(link_with: tool_common, include_directories: '.', dependencies: libkoord_dep)
subcommand = {'install': true, 'install_dir': private_dir, 'install_rpath': '$ORIGIN'}
version_define = '-DKOORD_VERSION="@0@"'.format(meson.project_version())

subdir('net')

grpc_dep = dependency('grpc++', required: get_option('grpc'), include_type: 'system')
protobuf_dep = dependency('protobuf', required: get_option('grpc'), include_type: 'system')
protoc = find_program('protoc', required: get_option('grpc'))
grpc_plugin = find_program('grpc_cpp_plugin', required: get_option('grpc'))
has_grpc = grpc_dep.found() and protobuf_dep.found() and protoc.found() and grpc_plugin.found()
if has_grpc
  grpc_stubs = generator(
    protoc,
    output: ['@BASENAME@.pb.cc', '@BASENAME@.pb.h', '@BASENAME@.grpc.pb.cc', '@BASENAME@.grpc.pb.h'],
    arguments: [
      '--proto_path=@SOURCE_DIR@/tools/device-plugin', '--cpp_out=@BUILD_DIR@', '--grpc_out=@BUILD_DIR@',
      '--plugin=protoc-gen-grpc=' + grpc_plugin.full_path(), '@PLAINNAME@',
    ],
  )
endif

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
  # Every command starts here, and the dynamic loader would be half of its time.
  link_args: get_option('b_sanitize') == 'none' ? cpp.get_supported_link_arguments('-static') : [],
  install: true,
)

# simulate
subdir('simulate')
executable(
  'koordctl-simulate', simulate_sources,
  dependencies: [allocator_dep, net_dep], override_options: in_batches, kwargs: subcommand,
)

# hook
hook_options = static_library('hook-options', 'hook/options.cpp', 'hook/sources.cpp', dependencies: net_dep)
executable(
  'koordctl-hook', 'hook/change_commands.cpp', 'hook/exec_command.cpp', 'hook/look_commands.cpp', 'hook/main.cpp',
  link_with: hook_options, dependencies: net_dep, kwargs: subcommand,
)
if has_grpc
  subdir('hook/serve')
  executable(
    'koordctl-hook-serve', hook_messages, hook_serve_sources,
    link_with: hook_options, dependencies: [net_dep, dependency('protobuf-lite'), dependency('dl')], kwargs: subcommand,
  )
  shared_module(
    'koord-grpc', 'hook/serve/grpc_server.cpp',
    dependencies: [libkoord_dep.partial_dependency(includes: true), dependency('grpc'), threads_dep], kwargs: subcommand,
  )
endif

# health and device-plugin
subdir('health')
executable('koordctl-health', health_sources, dependencies: standalone_dep, install: true, install_dir: private_dir)
if has_grpc
  executable(
    'koordctl-device-plugin', grpc_stubs.process('device-plugin/device_plugin.proto'),
    'device-plugin/kubelet_link.cpp', 'device-plugin/main.cpp', 'device-plugin/offer.cpp',
    'device-plugin/plugin_socket.cpp', 'device-plugin/rpc.cpp', 'device-plugin/sampler.cpp',
    dependencies: [health_monitor_dep, grpc_dep, protobuf_dep], kwargs: subcommand,
  )
endif

# network adapters
executable(
  'koordctl-simulate-snapshot', 'snapshot/kinds.cpp', 'snapshot/main.cpp', 'snapshot/trimmer.cpp',
  dependencies: net_dep, kwargs: subcommand,
)
