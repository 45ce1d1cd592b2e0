unit_test_sources += files('selector_test.cpp')
