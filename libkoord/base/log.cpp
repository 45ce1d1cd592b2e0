#include "base/log.hpp"

#ifndef FMT_HEADER_ONLY
#define SPDLOG_COMPILED_LIB
#endif
#define SPDLOG_FMT_EXTERNAL
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "base/log_patience.hpp"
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

void write_now(Level level, const std::string& text) { logger().log(to_spdlog(level), spdlog::string_view_t(text)); }

/// Writes the lines of threads that have a Patience.
class Backlog {
 public:
  /// Never destroyed, as its thread may be stuck in a write when the process exits.
  static Backlog& instance() {
    static Backlog* const backlog = [] {
      auto* made = new Backlog;
      std::thread([made] { made->write_lines(); }).detach();
      return made;
    }();
    return *backlog;
  }

  void add_and_wait(Level level, std::string text, Duration most) {
    constexpr std::size_t most_lines = 1000;
    std::unique_lock lock(mutex_);
    if (lines_.size() < most_lines) lines_.emplace_back(level, std::move(text));
    changed_.notify_all();
    if (!is_behind_) is_behind_ = !changed_.wait_for(lock, most, [&] { return lines_.empty(); });
  }

 private:
  [[noreturn]] void write_lines() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return !lines_.empty(); });
      const auto& [level, text] = lines_.front();
      lock.unlock();
      write_now(level, text);
      lock.lock();
      lines_.pop_front();
      if (lines_.empty()) is_behind_ = false;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::pair<Level, std::string>> lines_;  // the first stays until it is written
  bool is_behind_ = false;                           // someone has waited in vain, so nobody else waits
};

thread_local std::optional<Duration> patience_left;

}  // namespace

Patience::Patience(Duration most) { patience_left = most; }

Patience::~Patience() { patience_left.reset(); }

void set_level(Level level) { logger().set_level(to_spdlog(level)); }

void show_timestamps() { logger().set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc); }

void write(Level level, std::string_view message) {
  if (!logger().should_log(to_spdlog(level))) return;
  if (!patience_left) {
    write_now(level, printable(message));
    return;
  }
  const auto start = std::chrono::steady_clock::now();
  Backlog::instance().add_and_wait(level, printable(message), *patience_left);
  *patience_left -= std::chrono::steady_clock::now() - start;
}

}  // namespace koord::log
