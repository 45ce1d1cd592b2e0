fmt_dep = dependency('fmt')
threads_dep = dependency('threads')

libkoord_deps = [fmt_dep, threads_dep]

# Most of a file's compile time goes into the headers that its neighbours share, so files are compiled in batches.
# Names that are private to a file must therefore differ within a folder.
in_batches = ['unity=on', 'unity_size=12']

libkoord_parts = []
libkoord_part = {}
folders = ['base', 'doc', 'host', 'kube', 'cel', 'hook', 'health']
folders += ['sim', 'sim/koordinator', 'sim/report', 'sim/scenario', 'sim/script']
foreach folder : folders
  libkoord_sources = []
  subdir(folder)
  libkoord_parts += static_library(
    'koord-' + folder.underscorify(), libkoord_sources,
    dependencies: libkoord_deps,
    # koordctl-health replaces single objects of base and doc, and leaves out those of host that need libcgroup.
    # Gates and checks reuse their private names.
    override_options: folder in ['base', 'doc', 'host', 'hook', 'health'] ? [] : in_batches,
  )
  libkoord_part += {folder: libkoord_parts[-1]}
endforeach

libkoord = shared_library(
  'koord',
  link_whole: libkoord_parts,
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
