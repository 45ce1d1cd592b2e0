libkoord_sources += files(
  'claims.cpp',
  'deletion.cpp',
  'edits.cpp',
  'owners.cpp',
  'plan_replicas.cpp',
  'plan_revisions.cpp',
  'planner.cpp',
  'pod_maker.cpp',
  'settle.cpp',
  'size_limits.cpp',
  'spare_nodes.cpp',
)
