libkoord_sources += files(
  'blame.cpp',
  'copies.cpp',
  'diff.cpp',
  'drill.cpp',
  'expectation.cpp',
  'expectation_file.cpp',
  'experiment.cpp',
  'loss.cpp',
  'measures.cpp',
  'new_nodes.cpp',
  'remedy.cpp',
  'rollout.cpp',
)
