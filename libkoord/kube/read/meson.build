libkoord_sources += files(
  'bundles.cpp',
  'dump_age.cpp',
  'list_pages.cpp',
  'not_objects.cpp',
  'objects.cpp',
  'other_kinds.cpp',
  'skipped_kinds.cpp',
)
