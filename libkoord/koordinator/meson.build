libkoord_sources += files()
