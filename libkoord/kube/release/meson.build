libkoord_sources += files(
  'behaviour_table.cpp',
  'feature_gates.cpp',
  'known_feature_gates.cpp',
  'release.cpp',
)
