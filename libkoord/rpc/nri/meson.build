rpc_sources += []
