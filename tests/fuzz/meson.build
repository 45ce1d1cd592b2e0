# Builds with sanitizers are slow, so tests link these libraries, which have only the parsers of kube and hook.
parser_sources = {
  'kube': ['kube/labels', 'kube/selector', 'kube/selector_syntax'],
  'hook': ['hook/journal', 'hook/machine', 'hook/node_objects', 'hook/pod_marks', 'hook/state'],
  'ttrpc': ['hook/daemon/ttrpc'],
}
parser_part = libkoord_part
foreach name, stems : parser_sources
  sources = []
  foreach stem : stems
    sources += '../../libkoord' / stem + '.cpp'
  endforeach
  parser_part += {name: static_library(
    name + '-parsers', sources,
    include_directories: '../../libkoord', dependencies: libkoord_deps, override_options: in_batches,
    build_by_default: false,
  )}
endforeach

parsers = []
foreach name : ['ttrpc', 'hook', 'kube', 'cel', 'host', 'doc', 'base']
  parsers += parser_part[name]
endforeach
parsers_dep = declare_dependency(link_with: parsers, include_directories: '../../libkoord', dependencies: libkoord_deps)

fuzz_targets = {
  'cel': ['cel', 'base'],
  'cpu_list': ['base'],
  'documents': ['doc', 'base'],
  'frames': ['ttrpc', 'base'],
  'journal': ['hook', 'host', 'doc', 'base'],
  'pod_marks': ['hook', 'host', 'doc', 'base'],
  'proc_files': ['host', 'base'],
  'quantity': ['base'],
  'selector': ['kube', 'doc', 'base'],
}

unit_test_sources += files('replay_test.cpp')
foreach name, folders : fuzz_targets
  unit_test_sources += files(name + '.cpp')
  if cpp.get_id() != 'clang'
    continue
  endif
  parts = []
  foreach folder : folders
    parts += parser_part[folder]
  endforeach
  executable(
    name, 'entry.cpp', name + '.cpp',
    cpp_args: '-DKOORD_FUZZ_TARGET=' + name, link_args: '-fsanitize=fuzzer', link_with: parts,
    include_directories: '../../libkoord', dependencies: libkoord_deps, build_by_default: false,
  )
endforeach
