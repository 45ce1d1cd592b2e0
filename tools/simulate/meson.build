simulate_sources = files(
  'config.cpp',
  'extender_messages.cpp',
  'http_extender.cpp',
  'main.cpp',
  'place.cpp',
  'progress.cpp',
  'simulation.cpp',
)
