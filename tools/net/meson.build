net_sources = files(
  'api_client.cpp',
  'base64.cpp',
  'exec_plugin.cpp',
  'kube_options.cpp',
  'kubeconfig.cpp',
  'status_server.cpp',
  'unix_socket.cpp',
  'url.cpp',
)
net_deps = [tool_dep]

# Only libcurl's headers are needed: the library is loaded on first use.
curl_dep = dependency('libcurl', version: '>=7.77', required: get_option('curl'))
if curl_dep.found()
  net_sources += files('curl_library.cpp', 'http_curl.cpp')
  net_deps += [curl_dep.partial_dependency(compile_args: true, includes: true), dependency('dl')]
else
  net_sources += files('http_absent.cpp')
endif

net = static_library('tool-net', net_sources, dependencies: net_deps, cpp_args: version_define)
net_dep = declare_dependency(link_with: net, dependencies: tool_dep)
