libkoord_sources += files(
  'answer.cpp',
  'explanation.cpp',
  'node_groups.cpp',
  'run_result.cpp',
)
