unit_test_sources += files('requests_test.cpp')
# Admission is in the library of simulate.
if 'simulate' in commands
  unit_test_sources += files('validation_test.cpp')
endif
