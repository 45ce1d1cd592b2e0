libkoord_sources += files('grpc_call.cpp', 'protobuf_wire.cpp', 'runtime_api.cpp')
libkoord_deps += dependency('libnghttp2')
