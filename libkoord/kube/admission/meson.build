libkoord_sources += files(
  'admission.cpp',
  'quota.cpp',
  'spec_rules.cpp',
  'validation.cpp',
)
