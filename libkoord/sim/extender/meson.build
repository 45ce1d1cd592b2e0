libkoord_sources += files(
  'connect.cpp',
  'go_json.cpp',
  'http_extender.cpp',
  'replies.cpp',
  'requests.cpp',
)
