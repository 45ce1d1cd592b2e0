libkoord_sources += files(
  'autoscaler.cpp',
  'drain_rules.cpp',
  'estimator.cpp',
  'expanders.cpp',
  'node_groups.cpp',
  'planned_nodes.cpp',
  'pod_moves.cpp',
  'sandbox.cpp',
  'scale_down.cpp',
)
