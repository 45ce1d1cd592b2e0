device_plugin_sources = [
  grpc_stubs.process('device_plugin.proto'),
  files('kubelet_link.cpp', 'main.cpp', 'offer.cpp', 'plugin_socket.cpp', 'rpc.cpp', 'sampler.cpp'),
]
device_plugin_deps = [health_deps, grpc_dep, protobuf_dep]
