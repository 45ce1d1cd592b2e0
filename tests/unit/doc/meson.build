unit_test_sources += files('packer_test.cpp', 'read_test.cpp')
