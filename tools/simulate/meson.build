simulate_sources = files('heap.cpp', 'main.cpp', 'options.cpp', 'progress.cpp', 'replay_command.cpp', 'tune.cpp')

# It takes a third off a run. A sanitizer brings an allocator of its own.
mimalloc = cpp.find_library('mimalloc', has_headers: 'mimalloc.h', required: false)
allocator_dep = []
if mimalloc.found() and get_option('b_sanitize') == 'none'
  allocator_dep = declare_dependency(dependencies: mimalloc, compile_args: '-DKOORD_MIMALLOC')
endif
