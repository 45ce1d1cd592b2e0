fuzz_targets = [
  'cel',
  'cpu_list',
  'documents',
  'frames',
  'journal',
  'pod_annotations',
  'proc_files',
  'quantity',
  'selector',
]

unit_test_sources += files('replay_test.cpp')
foreach name : fuzz_targets
  unit_test_sources += files(name + '.cpp')
  if cpp.get_id() == 'clang'
    executable(
      name, 'entry.cpp', name + '.cpp', name == 'frames' ? ttrpc_sources : [],
      cpp_args: '-DKOORD_FUZZ_TARGET=' + name, link_args: '-fsanitize=fuzzer', dependencies: libkoord_dep,
      build_by_default: false,
    )
  endif
endforeach
