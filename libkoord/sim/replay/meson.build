libkoord_sources += files(
  'cell_values.cpp',
  'csv.cpp',
  'expectations.cpp',
  'input_times.cpp',
  'pod_log.cpp',
  'replay.cpp',
  'replay_input.cpp',
  'task_table.cpp',
  'timed_autoscaler.cpp',
  'use_log.cpp',
)
