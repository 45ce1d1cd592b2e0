#pragma once

#include <fmt/core.h>

#include <string_view>

/// Messages to stderr. Control characters are escaped, so names from the input stay text.
namespace koord::log {

enum class Level { debug, info, warning, error };

/// The default is `info`.
void set_level(Level level);
/// Daemons want a time on each line; commands do not.
void show_timestamps();
void write(Level level, std::string_view message);

template <typename... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::debug, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::error, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace koord::log
