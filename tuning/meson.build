# Users compile koordctl before their first run, so a release build optimises only as far as a run gains from it.
# A target takes the `options` and the `dependency` of one of these: 'hot' where a run spends its time, and else 'cold'.
tuning = {}
foreach name, level : {'hot': '2', 'cold': '1'}
  tuned_options = []
  tuned_dep = []
  if get_option('buildtype') == 'release'
    tuned_options = ['optimization=' + level]
  endif

  # meson's own precompiled headers belong to one target, and ours are too small to gain from that. GCC wants a header
  # precompiled with the flags of its user, and reads the plain one if they differ.
  if get_option('buildtype') == 'release' and get_option('b_pch') and cpp.get_id() == 'gcc'
    prelude = import('fs').copyfile('prelude.hpp', 'prelude-@0@.hpp'.format(name))
    precompiled = custom_target(
      input: prelude, output: '@PLAINNAME@.gch', depfile: '@PLAINNAME@.d',
      command: [
        cpp.cmd_array(), get_option('cpp_args'), '-std=' + get_option('cpp_std'), '-O' + level, '-fPIC', '-pthread',
        '-D_FILE_OFFSET_BITS=64', '-ffp-contract=off', '-fno-semantic-interposition', '-w',
        '-MD', '-MF', '@DEPFILE@', '-x', 'c++-header', '-c', '@INPUT@', '-o', '@OUTPUT@',
      ],
    )
    tuned_dep = declare_dependency(
      sources: precompiled,
      compile_args: [
        '-include', meson.current_build_dir() / 'prelude-@0@.hpp'.format(name), '-fPIC', '-Wno-invalid-pch',
        # In KiB. Below this, GCC spends no time on collecting its garbage.
        '--param=ggc-min-heapsize=700000',
      ],
    )
  endif
  tuning += {name: {'options': tuned_options, 'dependency': tuned_dep}}
endforeach
