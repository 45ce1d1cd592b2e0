libkoord_deps += dependency('nlohmann_json')
libkoord_sources += files(
  'devices.cpp',
  'state.cpp',
  'volumes.cpp',
  'workloads.cpp',
)
