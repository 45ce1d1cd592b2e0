unit_test_sources += files('kernels_test.cpp', 'node_scan_test.cpp', 'numa_picker_test.cpp',
                           'pickers_test.cpp', 'queue_test.cpp', 'scores_test.cpp', 'tune_test.cpp')
