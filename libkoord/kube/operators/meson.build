libkoord_sources += files(
  'operator_budgets.cpp',
  'operators.cpp',
  'ownership_index.cpp',
  'take_over.cpp',
  'unknown_kinds.cpp',
  'wanted_workloads.cpp',
)
