# Debian describes doctest only to CMake, which the build does not otherwise need.
unit_tests = []
if cpp.has_header('doctest/doctest.h', required: get_option('tests'))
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
    override_options: ['optimization=0'],
    build_by_default: false,
  )
  alias_target('unit-tests', unit_tests)
endif

# Each suite is one run of pytest. The slowest come first, so that two processes end at about the same time.
suites = {
  'system': 'system',
  'health': 'health',
  'hook': 'hook',
  'simulate': 'simulate',
  'oracle': 'oracle',
  'net': 'net',
  'shipping': 'shipping',
  'docs': 'test_docs.py',
  'released': 'released',
  'unit': 'unit',
  'levels': 'test_levels.py',
}
# The last suite is all that no other has, so no test is left out for want of a line above.
pytest_arguments = {}
other_arguments = ['tests']
foreach suite, path : suites
  pytest_arguments += {suite: ['tests' / path]}
  other_arguments += '--ignore=tests' / path
endforeach
pytest_arguments += {'other': other_arguments}

# Debian's pytest belongs to the system's Python, which need not be the first on PATH.
python = find_program('/usr/bin/python3', 'python3')
priority = 0
foreach suite, arguments : pytest_arguments
  priority += -1
  test(
    suite, python,
    args: ['-m', 'pytest', '-q', '-rsfE', arguments],
    suite: suite,
    depends: [programs, suite == 'unit' ? unit_tests : []],
    workdir: meson.project_source_root(),
    # meson would have malloc fill new memory, which changes what the tests of a daemon's size measure.
    env: {'KOORD_BUILD': meson.project_build_root(), 'MALLOC_PERTURB_': '0'},
    priority: priority,
    timeout: 1800,
  )
endforeach
