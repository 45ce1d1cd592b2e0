snapshot_sources = files('kinds.cpp', 'main.cpp', 'trimmer.cpp')
