# NRI's framing and a plugin's config need no protobuf, so they are tested in a build without libkoord-rpc too.
nri_sources = files('../../../libkoord/rpc/nri/plugin_config.cpp', '../../../libkoord/rpc/nri/ttrpc.cpp')
unit_test_sources += nri_sources
unit_test_sources += files(
  'hooks_test.cpp',
  'journal_test.cpp',
  'order_test.cpp',
  'pod_object_test.cpp',
  'ttrpc_test.cpp',
)
