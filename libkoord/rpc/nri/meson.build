rpc_sources += protobuf_messages.process('nri.proto', extra_args: '--proto_path=' + meson.current_source_dir())
rpc_sources += files(
  'client.cpp',
  'link.cpp',
  'messages.cpp',
  'plugin.cpp',
  'plugin_config.cpp',
  'ttrpc.cpp',
)
