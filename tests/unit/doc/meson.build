unit_test_sources += files('read_test.cpp')
