simulate_sources = files(
  'config.cpp',
  'main.cpp',
  'place.cpp',
  'progress.cpp',
  'simulation.cpp',
)
