libkoord_sources += files(
  'encode.cpp',
  'encode_spec.cpp',
)
