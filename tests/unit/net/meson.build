unit_test_sources += files(
  'child_test.cpp',
  'proxy_test.cpp',
  'retry_test.cpp',
  'snapshot_trimmer_test.cpp',
  'url_test.cpp',
)
if curl_dep.found()
  unit_test_sources += files('api_client_test.cpp')
endif
