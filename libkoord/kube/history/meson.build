libkoord_sources += files(
  'history.cpp',
  'recorder_file.cpp',
)
