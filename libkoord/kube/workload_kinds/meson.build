libkoord_sources += files(
  'kind_table.cpp',
  'row_values.cpp',
  'shipped_kinds.cpp',
)
