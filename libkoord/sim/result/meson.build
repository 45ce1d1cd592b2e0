libkoord_sources += files(
  'answer.cpp',
  'explanation.cpp',
  'new_nodes.cpp',
  'node_groups.cpp',
  'pools.cpp',
  'replay.cpp',
  'run_result.cpp',
  'task_size.cpp',
  'tuning.cpp',
)
