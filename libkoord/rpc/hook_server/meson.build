rpc_sources += files('serve.cpp')
