rpc_sources += grpc_stubs.process('device_plugin.proto', extra_args: '--proto_path=' + meson.current_source_dir())
rpc_sources += files(
  'device_health.cpp',
  'kubelet_link.cpp',
  'plugin_options.cpp',
  'plugin_service.cpp',
  'plugin_socket.cpp',
  'serve.cpp',
)
