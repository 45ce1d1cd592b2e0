libkoord_sources += files(
  'colocation_config.cpp',
  'colocation_profile.cpp',
  'node_resources.cpp',
  'pod_resources.cpp',
  'pod_webhooks.cpp',
  'profile_patch.cpp',
  'settle.cpp',
)
