fuzz_targets = [
  'cel',
  'cpu_list',
  'documents',
  'frames',
  'journal',
  'long_lists',
  'node_files',
  'pod_annotations',
  'proc_files',
  'quantity',
  'replies',
  'selector',
  'simulate_files',
  'traces',
]
further_fuzz_sources = {
  'frames': nri_sources,
  'replies': nri_sources,
  'simulate_files': 'simulate_input.cpp',
  'traces': 'simulate_input.cpp',
}

unit_test_sources += files('replay_test.cpp', 'scratch_files.cpp', 'simulate_input.cpp')
foreach name : fuzz_targets
  unit_test_sources += files(name + '.cpp')
  if cpp.get_id() == 'clang'
    executable(
      name, 'entry.cpp', 'mutator.cpp', 'scratch_files.cpp', name + '.cpp', further_fuzz_sources.get(name, []),
      cpp_args: '-DKOORD_FUZZ_TARGET=' + name, link_args: '-fsanitize=fuzzer', dependencies: libkoord_dep,
      build_by_default: false,
    )
  endif
endforeach
