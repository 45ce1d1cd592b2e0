fmt_dep = dependency('fmt')
threads_dep = dependency('threads')

libkoord_sources = []
libkoord_deps = [fmt_dep, threads_dep]

subdir('base')
subdir('doc')
subdir('host')
subdir('kube')
subdir('cel')
subdir('hook')
subdir('health')
subdir('sim')

libkoord = shared_library(
  'koord', libkoord_sources,
  dependencies: libkoord_deps,
  # Calls inside the library skip the PLT, and start-up has fewer symbols to look up.
  link_args: '-Wl,-Bsymbolic-functions',
  install: true,
  install_dir: private_dir,
)
libkoord_dep = declare_dependency(
  link_with: libkoord,
  include_directories: '.',
  dependencies: [fmt_dep, threads_dep],
)
