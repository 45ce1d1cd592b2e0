#include "base/log.hpp"

#ifndef FMT_HEADER_ONLY
#define SPDLOG_COMPILED_LIB
#endif
#define SPDLOG_FMT_EXTERNAL
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

#include "base/text.hpp"

namespace koord::log {
namespace {

spdlog::logger& logger() {
  // Never destroyed: a thread stuck in the kernel may come back and log while the process exits.
  static spdlog::logger* const instance = [] {
    auto* made = new spdlog::logger("koordctl", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern("koordctl: %l: %v");
    return made;
  }();
  return *instance;
}

spdlog::level::level_enum to_spdlog(Level level) {
  switch (level) {
    case Level::debug: return spdlog::level::debug;
    case Level::info: return spdlog::level::info;
    case Level::warning: return spdlog::level::warn;
    case Level::error: break;
  }
  return spdlog::level::err;
}

}  // namespace

void set_level(Level level) { logger().set_level(to_spdlog(level)); }

void show_timestamps() { logger().set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc); }

void write(Level level, std::string_view message) {
  if (!logger().should_log(to_spdlog(level))) return;
  const std::string text = printable(message);
  logger().log(to_spdlog(level), spdlog::string_view_t(text));
}

}  // namespace koord::log
