libkoord_sources += files(
  'node_pools.cpp',
  'plan_pools.cpp',
  'pool_labels.cpp',
  'pool_template.cpp',
  'reservations.cpp',
  'right_sizing.cpp',
  'usage.cpp',
)
