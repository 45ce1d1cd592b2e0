# NRI's framing needs no protobuf, so it is tested in a build without libkoord-rpc too.
ttrpc_sources = files('../../../libkoord/rpc/nri/ttrpc.cpp')
unit_test_sources += ttrpc_sources
unit_test_sources += files(
  'hooks_test.cpp',
  'journal_test.cpp',
  'order_test.cpp',
  'pod_object_test.cpp',
  'ttrpc_test.cpp',
)
