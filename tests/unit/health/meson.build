unit_test_sources += files(
  'blocking_calls_test.cpp',
  'kernel_log_test.cpp',
  'proc_files_test.cpp',
  'report_test.cpp',
  'thresholds_test.cpp',
  'trend_test.cpp',
)
