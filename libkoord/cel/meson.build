libkoord_sources += files(
)
