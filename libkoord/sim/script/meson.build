# Built as C++, its errors are exceptions, which run our destructors.
libkoord_deps += dependency('lua5.4-c++', 'lua-5.4-c++', 'lua-c++', 'lua++', version: '>=5.4', include_type: 'system')
libkoord_sources += files(
  'caller.cpp',
  'declarations.cpp',
  'handle_claims.cpp',
  'handle_listers.cpp',
  'handle_scheduling.cpp',
  'objects.cpp',
  'runtime.cpp',
  'sandbox.cpp',
  'script_plugin.cpp',
  'scripts.cpp',
  'values.cpp',
  'wrapper.cpp',
)
