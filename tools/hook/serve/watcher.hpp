#pragma once

#include "hook/daemon/agent.hpp"
#include "hook/sources.hpp"

namespace koord::hook {

/// Keeps an Agent's inputs up to date. What cannot be read keeps its last good value.
class Watcher {
 public:
  /// Reads the files, and throws if they are bad. Contacts nothing yet.
  Watcher(const Options& options, Duration server_interval, Agent& agent, Counters& counters);

  /// Reads whatever is due, and returns whether a pass is. Call it about once a second.
  bool poll(bool is_list_stale);
  /// From any thread: ends the request under way.
  void cancel() { sources_.cancel(); }

 private:
  using Clock = std::chrono::steady_clock;

  bool try_to_read(const std::string& what, void (Sources::*read)());
  bool read_changed_files();
  bool publish();
  std::string pod_directories() const;

  Sources sources_;
  const Duration server_interval_;
  const bool asks_servers_;
  Agent& agent_;
  Counters& counters_;
  std::string read_signature_;
  std::string seen_signature_;
  std::string seen_pod_directories_;
  std::string seen_paused_;
  Clock::time_point next_server_read_;
  Duration retry_gap_ = std::chrono::milliseconds(500);  // until each server has answered once
  std::map<std::string, std::string> faults_;            // by what was being read
  std::set<std::string> unread_;
  std::optional<Inputs> published_;
};

}  // namespace koord::hook
