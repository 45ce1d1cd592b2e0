unit_test_sources += files('quantity_test.cpp', 'text_test.cpp')
