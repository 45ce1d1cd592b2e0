simulate_sources = files(
  'capacity.cpp',
  'config.cpp',
  'diff.cpp',
  'drill.cpp',
  'explained.cpp',
  'extender_messages.cpp',
  'formats.cpp',
  'http_extender.cpp',
  'main.cpp',
  'place.cpp',
  'progress.cpp',
  'simulation.cpp',
)
