device_plugin_sources = files('main.cpp', 'sampler.cpp')
