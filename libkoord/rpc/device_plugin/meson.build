rpc_sources += grpc_stubs.process('device_plugin.proto', extra_args: '--proto_path=' + meson.current_source_dir())
rpc_sources += files(
  'kubelet_link.cpp',
  'offer.cpp',
  'plugin_socket.cpp',
  'rpc.cpp',
)
