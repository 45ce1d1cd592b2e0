// scripts/sanitize links this into every program, so that the settings hold even where a test clears the environment.
// A sanitizer would otherwise exit with 1, which tests take for a bad verdict. Reports go to files, because tests also
// kill daemons and accept any exit code.

#ifndef KOORD_REPORTS
#define KOORD_REPORTS "."
#endif
#define KOORD_SETTINGS "exitcode=86 log_path='" KOORD_REPORTS "/report'"

extern "C" const char* __asan_default_options() { return KOORD_SETTINGS " handle_abort=1"; }
extern "C" const char* __ubsan_default_options() { return KOORD_SETTINGS " print_stacktrace=1"; }
// A health check that misses its deadline leaves its thread behind on purpose.
extern "C" const char* __tsan_default_options() { return KOORD_SETTINGS " report_thread_leaks=0"; }
