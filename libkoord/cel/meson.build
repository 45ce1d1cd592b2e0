libkoord_deps += dependency('re2').partial_dependency(link_args: true, links: true, includes: true)
libkoord_sources += files(
  'checker.cpp',
  'conversions.cpp',
  'evaluator.cpp',
  'functions.cpp',
  'kubernetes_functions.cpp',
  'lexer.cpp',
  'list_functions.cpp',
  'operators.cpp',
  'parser.cpp',
  'policy_expression.cpp',
  'selector.cpp',
  'string_functions.cpp',
  'value.cpp',
  'version.cpp',
)
