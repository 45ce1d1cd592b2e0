libkoord_sources += files(
  'api_client.cpp',
  'base64.cpp',
  'exec_plugin.cpp',
  'kubeconfig.cpp',
  'status_server.cpp',
  'unix_socket.cpp',
  'url.cpp',
)

# Only libcurl's headers are needed: the library is loaded on first use.
curl_dep = dependency('libcurl', version: '>=7.77', required: get_option('curl'))
if curl_dep.found()
  libkoord_sources += files('curl_library.cpp', 'http_curl.cpp')
  libkoord_deps += [curl_dep.partial_dependency(compile_args: true, includes: true), dependency('dl')]
else
  libkoord_sources += files('http_absent.cpp')
endif
