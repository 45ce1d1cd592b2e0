# Only `simulate` needs admission, controllers and operators, so ../meson.build lists those.
subdir('release')
subdir('api')
subdir('read')
subdir('write')
subdir('history')
subdir('workload_kinds')
