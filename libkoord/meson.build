fmt_dep = dependency('fmt')
threads_dep = dependency('threads')

common_deps = [fmt_dep, threads_dep]

folders = ['base', 'doc', 'kube', 'koordinator', 'net']
if 'hook' in commands or 'health' in commands
  folders += 'host'
endif
if 'simulate' in commands
  folders += ['cel', 'sim', 'sim/extender', 'sim/koordinator', 'sim/script']
  folders += ['sim/result', 'sim/engine', 'sim/scenario', 'sim/state', 'sim/report', 'sim/commands']
endif
if 'hook' in commands
  folders += 'hook'
endif
if 'health' in commands
  folders += 'health'
endif

hot_folders = ['base', 'doc', 'kube', 'cel', 'host', 'sim', 'sim/engine', 'sim/koordinator', 'hook', 'health']

# A folder's meson.build adds to libkoord_sources and libkoord_deps. Its compiler flags depend on no other folder, so
# turning on a command or a feature leaves what is already compiled alone.
libkoord_parts = []
linked_deps = []
foreach folder : folders
  libkoord_sources = []
  libkoord_deps = common_deps
  tuned = tuning[folder in hot_folders ? 'hot' : 'cold']
  libkoord_options = tuned['options']
  subdir(folder)
  linked_deps += libkoord_deps
  if libkoord_sources.length() > 0
    libkoord_parts += static_library(
      'koord-' + folder.underscorify(), libkoord_sources,
      dependencies: [libkoord_deps, tuned['dependency']], override_options: libkoord_options,
    )
  endif
endforeach

libkoord = shared_library(
  'koord',
  link_whole: libkoord_parts,
  dependencies: linked_deps,
  # Calls inside the library skip the PLT, and start-up has fewer symbols to look up.
  link_args: '-Wl,-Bsymbolic-functions',
  install: true,
  install_dir: private_dir,
)
libkoord_dep = declare_dependency(
  link_with: libkoord,
  include_directories: '.',
  dependencies: common_deps,
)

# `simulate` alone does not even look for gRPC.
has_grpc = false
if 'hook' in commands or 'health' in commands
  subdir('rpc')
endif
