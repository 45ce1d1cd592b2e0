unit_test_sources += files('requests_test.cpp', 'validation_test.cpp')
