libkoord_deps += [dependency('simdjson'), dependency('yaml-0.1'), dependency('nlohmann_json')]
libkoord_sources += files(
  'field.cpp',
  'input.cpp',
  'json_batches.cpp',
  'json_parser.cpp',
  'json_scanner.cpp',
  'json_stream.cpp',
  'json_syntax.cpp',
  'json_writer.cpp',
  'read.cpp',
  'value.cpp',
  'writer.cpp',
  'yaml_scalar.cpp',
  'yaml_stream.cpp',
  'yaml_writer.cpp',
)
