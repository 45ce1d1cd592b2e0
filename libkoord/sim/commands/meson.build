libkoord_sources += files(
  'capacity.cpp',
  'conclusion.cpp',
  'diff.cpp',
  'drill.cpp',
  'explained.cpp',
  'input.cpp',
  'note_codes.cpp',
  'place.cpp',
  'show_config.cpp',
  'steps_file.cpp',
  'upgrade.cpp',
)
