rpc_sources += grpc_stubs.process('runtime_proxy.proto', extra_args: '--proto_path=' + meson.current_source_dir())
rpc_sources += files(
  'listener.cpp',
  'registration.cpp',
  'server.cpp',
  'service.cpp',
)
