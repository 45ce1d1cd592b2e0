// The log, with spdlog and fmt taken from their headers. Debian has no static library of either.

#define FMT_HEADER_ONLY
#include "base/log.cpp"

/// All that the other files need of libfmt.
[[gnu::used]] static std::string (*const format_function)(fmt::string_view, fmt::format_args) = fmt::vformat;
