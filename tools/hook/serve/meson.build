hook_messages = generator(
  protoc,
  output: ['@BASENAME@.pb.cc', '@BASENAME@.pb.h'],
  arguments: ['--proto_path=' + meson.current_source_dir(), '--cpp_out=@BUILD_DIR@', '@PLAINNAME@'],
).process('nri.proto', 'runtime_proxy.proto')

hook_serve_sources = files(
  'daemon.cpp',
  'footprint.cpp',
  'main.cpp',
  'nri_link.cpp',
  'nri_plugin.cpp',
  'proxy_hooks.cpp',
  'proxy_server.cpp',
  'serve_options.cpp',
  'watcher.cpp',
)
hook_serve_sources += hook_messages
hook_serve_deps = [hook_deps, dependency('protobuf-lite'), dependency('dl')]
