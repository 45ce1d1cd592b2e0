libkoord_sources += files(
  'api_client.cpp',
  'api_reply.cpp',
  'authenticator.cpp',
  'base64.cpp',
  'cluster_watch.cpp',
  'exec_plugin.cpp',
  'http.cpp',
  'kind_lister.cpp',
  'kube_access.cpp',
  'kubeconfig.cpp',
  'proxy.cpp',
  'retry.cpp',
  'small_file.cpp',
  'snapshot.cpp',
  'tcp_listener.cpp',
  'unix_socket.cpp',
  'url.cpp',
)
libkoord_deps += [dependency('absl_strings', include_type: 'system'), dependency('nlohmann_json')]

# Only libcurl's headers are needed: the library is loaded on first use.
curl_dep = dependency('libcurl', version: '>=7.87', required: get_option('curl'))
if curl_dep.found()
  libkoord_sources += files('curl_library.cpp', 'http_curl.cpp', 'system_authorities.cpp')
  libkoord_deps += [curl_dep.partial_dependency(compile_args: true, includes: true), dependency('dl')]
else
  libkoord_sources += files('http_absent.cpp')
endif

# The status server stays out of libkoord, so that only the daemons load libmicrohttpd and its TLS library. Without
# it, they are not built.
if 'hook' in commands or 'health' in commands
  microhttpd_dep = dependency('libmicrohttpd', version: '>=0.9.71', required: get_option('grpc'), disabler: true)
  status_server_dep = declare_dependency(
    link_with: static_library(
      'koord-status-server', 'status_server.cpp',
      include_directories: '..', dependencies: [common_deps, microhttpd_dep], build_by_default: false,
    ),
  )
endif
