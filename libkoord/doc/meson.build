libkoord_deps += [dependency('simdjson'), dependency('yaml-0.1'), dependency('nlohmann_json')]
# utfcpp is header-only, and has no pkg-config file.
meson.get_compiler('cpp').has_header('utf8.h', required: true)
libkoord_sources += files(
  'batches.cpp',
  'container_logs.cpp',
  'field.cpp',
  'input.cpp',
  'json_batches.cpp',
  'json_parser.cpp',
  'json_scanner.cpp',
  'json_stream.cpp',
  'json_syntax.cpp',
  'json_writer.cpp',
  'packer.cpp',
  'paths.cpp',
  'read.cpp',
  'stray_text.cpp',
  'tree_builder.cpp',
  'value.cpp',
  'writer.cpp',
  'yaml_batches.cpp',
  'yaml_events.cpp',
  'yaml_scalar.cpp',
  'yaml_stream.cpp',
  'yaml_writer.cpp',
)
