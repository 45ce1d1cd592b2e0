unit_test_sources += files('cpu_set_test.cpp', 'output_test.cpp', 'quantity_test.cpp', 'text_test.cpp')
