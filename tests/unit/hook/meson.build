unit_test_sources += files('parsers_test.cpp')
