libkoord_sources += files(
  'budgets.cpp',
  'claim_controllers.cpp',
  'pod_maker.cpp',
  'settle.cpp',
  'size_limits.cpp',
  'workload_pods.cpp',
)
