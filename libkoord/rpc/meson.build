# libkoord-rpc: what talks to the container runtime and the kubelet through protobuf. It is built only with gRPC, and
# only the daemons load it.

grpc_dep = dependency('grpc++', required: get_option('grpc'), include_type: 'system')
protobuf_dep = dependency('protobuf', required: get_option('grpc'), include_type: 'system')
protoc = find_program('protoc', required: get_option('grpc'))
grpc_plugin = find_program('grpc_cpp_plugin', required: get_option('grpc'))
has_grpc = grpc_dep.found() and protobuf_dep.found() and protoc.found() and grpc_plugin.found()
has_grpc = has_grpc and not is_disabler(status_server_dep)
if not has_grpc
  subdir_done()
endif

# Both take the file's folder: process('x.proto', extra_args: '--proto_path=' + meson.current_source_dir()).
protobuf_messages = generator(
  protoc,
  output: ['@BASENAME@.pb.cc', '@BASENAME@.pb.h'],
  arguments: ['@EXTRA_ARGS@', '--cpp_out=@BUILD_DIR@', '@PLAINNAME@'],
)
grpc_stubs = generator(
  protoc,
  output: ['@BASENAME@.pb.cc', '@BASENAME@.pb.h', '@BASENAME@.grpc.pb.cc', '@BASENAME@.grpc.pb.h'],
  arguments: [
    '@EXTRA_ARGS@', '--cpp_out=@BUILD_DIR@', '--grpc_out=@BUILD_DIR@',
    '--plugin=protoc-gen-grpc=' + grpc_plugin.full_path(), '@PLAINNAME@',
  ],
)

rpc_folders = []
if 'hook' in commands
  rpc_folders += ['nri', 'proxy', 'hook_server']
endif
if 'health' in commands
  rpc_folders += 'device_plugin'
endif

# A folder's meson.build adds to rpc_sources. Its generated headers are private to it.
rpc_deps = [libkoord_dep, grpc_dep, protobuf_dep, status_server_dep]
rpc_parts = []
foreach folder : rpc_folders
  rpc_sources = []
  subdir(folder)
  if rpc_sources.length() > 0
    rpc_parts += static_library('koord-rpc-' + folder, rpc_sources, dependencies: rpc_deps,
      override_options: tuning[folder == 'nri' ? 'hot' : 'cold']['options'])
  endif
endforeach

if is_static
  libkoord_rpc_dep = declare_dependency(link_with: rpc_parts, dependencies: libkoord_dep)
elif rpc_parts.length() > 0
  libkoord_rpc = shared_library(
    'koord-rpc',
    link_whole: rpc_parts,
    dependencies: rpc_deps,
    install: true,
    install_dir: private_dir,
    install_rpath: '$ORIGIN',
  )
  libkoord_rpc_dep = declare_dependency(link_with: libkoord_rpc, dependencies: libkoord_dep)
endif
