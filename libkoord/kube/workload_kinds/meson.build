libkoord_sources += files(
  'kind_table.cpp',
  'row_values.cpp',
)
libkoord_sources += configure_file(
  input: 'shipped_kinds.cpp.in', output: 'shipped_kinds.cpp',
  configuration: {'table': import('fs').read('shipped_kinds.yaml')},
)
