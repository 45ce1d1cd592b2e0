unit_test_sources += files('kernels_test.cpp', 'node_scan_test.cpp', 'numa_picker_test.cpp',
                           'pickers_test.cpp', 'queue_test.cpp', 'scores_test.cpp', 'tune_test.cpp')

executable('random-configs', 'random_configs.cpp', dependencies: libkoord_dep, override_options: ['optimization=0'],
           build_by_default: false)
