libkoord_sources += files(
  'load.cpp',
  'objects.cpp',
  'other_kinds.cpp',
)
