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
# The loader applies each manifest over the cluster's object, so it is in one library with admission's rules for that.
loader_source = files('load.cpp')
