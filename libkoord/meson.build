fmt_dep = dependency('fmt')
threads_dep = dependency('threads')

common_deps = [fmt_dep, threads_dep]

# The folders of each shared library. What only `simulate` or `hook` needs is apart, so that a sweep of `health` does not
# pay for loading it, and Lua, RE2, libcgroup and libsystemd with it.
folders_of = {'koord': ['base', 'doc', 'kube', 'koordinator', 'net']}
if 'hook' in commands or 'health' in commands
  folders_of += {'koord': folders_of['koord'] + ['host', 'net/cri']}
endif
if 'health' in commands
  folders_of += {'koord': folders_of['koord'] + 'health'}
endif
if 'simulate' in commands
  folders_of += {'koord-simulate': [
    'cel', 'kube/admission', 'kube/controllers', 'kube/operators', 'kube/pools', 'koordinator/manager',
    'sim', 'sim/extender', 'sim/koordinator', 'sim/script', 'sim/result', 'sim/autoscaler', 'sim/engine', 'sim/scenario',
    'sim/replay', 'sim/state', 'sim/tune', 'sim/report', 'sim/commands',
  ]}
endif
if 'hook' in commands
  folders_of += {'koord-hooks': ['hook']}
endif

hot_folders = [
  'base', 'doc', 'kube', 'kube/admission', 'kube/controllers', 'cel', 'host', 'sim', 'sim/engine', 'sim/koordinator',
  'sim/autoscaler', 'sim/replay', 'hook', 'health',
]

# The portable build has -Ddefault_library=static, as two of its dependencies can only be linked into a program. Its
# programs link the folders' archives themselves.
is_static = get_option('default_library') == 'static'

# A folder's meson.build adds to libkoord_sources and libkoord_deps. Its compiler flags depend on no other folder, so
# turning on a command or a feature leaves what is already compiled alone.
libraries = []
# The linker leaves out those that a library or a program does not call.
linked_deps = []
foreach name, folders : folders_of
  parts = []
  foreach folder : folders
    libkoord_sources = []
    libkoord_deps = common_deps
    tuned = tuning[folder in hot_folders ? 'hot' : 'cold']
    libkoord_options = tuned['options']
    subdir(folder)
    linked_deps += libkoord_deps
    if libkoord_sources.length() > 0
      parts += static_library(
        'koord-' + folder.underscorify(), libkoord_sources,
        dependencies: [libkoord_deps, tuned['dependency']], override_options: libkoord_options,
      )
    endif
  endforeach
  if name == 'koord-hooks'
    parts += host_for_hooks
  endif
  if is_static
    libraries += parts
    continue
  endif
  libraries += shared_library(
    name,
    link_whole: parts,
    link_with: name == 'koord' ? [] : libraries[0],
    dependencies: linked_deps,
    # Calls inside the library skip the PLT, and start-up has fewer symbols to look up.
    link_args: '-Wl,-Bsymbolic-functions',
    install: true,
    install_dir: private_dir,
    install_rpath: '$ORIGIN',
  )
endforeach
libkoord_dep = declare_dependency(
  link_with: libraries,
  include_directories: '.',
  dependencies: common_deps,
)

# `simulate` alone does not even look for gRPC.
has_grpc = false
if 'hook' in commands or 'health' in commands
  subdir('rpc')
endif
