libkoord_sources += files(
  'root.cpp',
)
