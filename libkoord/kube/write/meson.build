libkoord_sources += files(
  'encode.cpp',
  'encode_spec.cpp',
  'snapshot_filter.cpp',
  'snapshot_kinds.cpp',
  'snapshot_trimmer.cpp',
  'state_list.cpp',
)
