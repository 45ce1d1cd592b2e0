hook_serve_sources = files('main.cpp', 'serve_options.cpp')
