libkoord_sources += files(
  'annotation.cpp',
  'classes.cpp',
  'device.cpp',
  'gangs.cpp',
  'hook_annotations.cpp',
  'node_annotations.cpp',
  'node_metric.cpp',
  'numa.cpp',
  'pod_annotations.cpp',
  'quota.cpp',
  'reservation.cpp',
)
