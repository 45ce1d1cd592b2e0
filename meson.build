project(
  'koordctl', 'cpp',
  version: '1.0.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2', 'unity_size=32'],
)

cpp = meson.get_compiler('cpp')
add_project_arguments(
  # Scores must round as Go's do, so a multiplication and an addition are never fused.
  '-ffp-contract=off',
  '-DKOORD_VERSION="@0@"'.format(meson.project_version()),
  # Designated initialisers leave out fields on purpose.
  '-Wno-missing-field-initializers',
  language: 'cpp',
)
# When optimising, GCC 12 misreads std::string's concatenation as an overlapping copy (GCC bug 105329), and the storage
# of variants and optionals as uninitialised (80635). In a batch, it takes a source file for a header.
add_project_arguments(
  cpp.get_supported_arguments(
    '-Wno-restrict', '-Wno-maybe-uninitialized', '-Wno-subobject-linkage', '-fno-semantic-interposition',
  ),
  language: 'cpp',
)

# clang 19 warns of a deprecated call inside libstdc++ 12's own std::stable_sort.
sorts = '#include <algorithm>\nvoid sort(int* first, int* last) { std::stable_sort(first, last); }'
if cpp.get_id() == 'clang' and not cpp.compiles(sorts, args: ['-std=c++20', '-Werror=deprecated-declarations'])
  add_project_arguments('-Wno-deprecated-declarations', language: 'cpp')
endif

# The library and the subcommands are private: they sit side by side, and find each other from any prefix.
private_dir = 'lib' / 'koordctl'
examples_dir = get_option('datadir') / 'koordctl/examples'

commands = get_option('commands')
# What `meson test` builds first: tools/ and man/ add to it.
programs = []

subdir('tuning')
subdir('libkoord')
subdir('tools')
subdir('man')
subdir('packaging')
subdir('tests')
