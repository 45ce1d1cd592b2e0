# Debian describes doctest only to CMake, which the build does not otherwise need.
if not cpp.has_header('doctest/doctest.h', required: get_option('tests'))
  subdir_done()
endif

unit_test_sources = files('unit/main.cpp')
subdir('unit/base')
subdir('unit/doc')
subdir('unit/cel')
subdir('unit/health')
subdir('unit/hook')
subdir('fuzz')

# Optimising the tests' own code would only slow the build.
unit_tests = executable(
  'koord-unit', unit_test_sources,
  dependencies: parsers_dep,
  cpp_args: ['-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS', '-DKOORD_TESTS_DIR="@0@"'.format(meson.current_source_dir())],
  override_options: ['optimization=0'] + in_batches,
  build_by_default: false,
)
alias_target('unit-tests', unit_tests)
test('unit', unit_tests)
