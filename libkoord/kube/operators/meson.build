libkoord_sources += files(
  'operators.cpp',
  'ownership_index.cpp',
  'take_over.cpp',
  'unknown_kinds.cpp',
  'wanted_workloads.cpp',
)
