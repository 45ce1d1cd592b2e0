unit_test_sources += files('kernel_log_test.cpp')
