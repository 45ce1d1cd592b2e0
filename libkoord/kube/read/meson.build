libkoord_sources += files(
  'beta_devices.cpp',
  'bundles.cpp',
  'dump_age.cpp',
  'list_pages.cpp',
  'not_objects.cpp',
  'objects.cpp',
  'other_kinds.cpp',
  'release_choice.cpp',
  'skipped_kinds.cpp',
)
