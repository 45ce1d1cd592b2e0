libkoord_deps += dependency('nlohmann_json')
libkoord_sources += files(
  'devices.cpp',
  'reservations.cpp',
  'state.cpp',
  'volumes.cpp',
  'workloads.cpp',
)
