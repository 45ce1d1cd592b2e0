libkoord_sources += files(
  'answer.cpp',
  'explanation.cpp',
  'run_result.cpp',
)
