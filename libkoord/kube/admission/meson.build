libkoord_sources += files(
  'admission.cpp',
  'limit_ranger.cpp',
  'namespaces.cpp',
  'pod_security.cpp',
  'quota.cpp',
  'spec_rules.cpp',
  'update.cpp',
  'validation.cpp',
)
