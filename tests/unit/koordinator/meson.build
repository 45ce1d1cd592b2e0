unit_test_sources += files('annotations_test.cpp', 'classes_test.cpp')
