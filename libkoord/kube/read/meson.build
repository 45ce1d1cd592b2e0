libkoord_sources += files(
  'list_pages.cpp',
  'load.cpp',
  'not_objects.cpp',
  'objects.cpp',
  'other_kinds.cpp',
  'skipped_kinds.cpp',
)
