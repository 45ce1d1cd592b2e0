# Debian describes doctest only to CMake, which the build does not otherwise need.
if not cpp.has_header('doctest/doctest.h', required: get_option('tests'))
  subdir_done()
endif

unit_test_sources = files('unit/main.cpp')
subdir('unit/base')
subdir('unit/doc')
subdir('unit/kube')
subdir('unit/koordinator')
subdir('unit/net')
if 'simulate' in commands
  subdir('unit/cel')
  subdir('unit/sim')
endif
if 'hook' in commands
  subdir('unit/hook')
endif
if 'health' in commands
  subdir('unit/health')
endif
if commands.length() == 3
  subdir('fuzz')
endif

# Optimising the tests' own code would only slow the build.
unit_tests = executable(
  'koord-unit', unit_test_sources,
  dependencies: libkoord_dep,
  cpp_args: ['-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS', '-DKOORD_TESTS_DIR="@0@"'.format(meson.current_source_dir())],
  override_options: ['optimization=0'] ,
  build_by_default: false,
)
alias_target('unit-tests', unit_tests)
test('unit', unit_tests)
