libkoord_sources += files(
  'annotation.cpp',
  'classes.cpp',
  'node_annotations.cpp',
  'pod_annotations.cpp',
)
