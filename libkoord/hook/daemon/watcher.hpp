#pragma once

#include "hook/daemon/counters.hpp"
#include "hook/daemon/node_cache.hpp"
#include "hook/model/sources.hpp"

namespace koord::hook {

/// Keeps a NodeCache's inputs up to date. What cannot be read keeps its last good value.
class Watcher {
 public:
  /// Reads the files, and throws if they are bad. Contacts nothing yet.
  Watcher(const DaemonSettings& settings, Sources sources, NodeCache& cache, Counters& counters);

  /// Reads whatever is due, and returns whether a pass is. Call it about once a second.
  bool poll(bool is_list_stale);
  /// From any thread: ends the request under way.
  void cancel() { sources_.cancel(); }

 private:
  using Clock = std::chrono::steady_clock;

  bool try_to_read(const std::string& what, void (Sources::*read)());
  bool read_changed_files();
  bool publish();
  bool ask_servers(bool is_due, bool is_list_stale);

  const DaemonSettings& settings_;
  Sources sources_;
  NodeCache& cache_;
  Counters& counters_;
  std::map<std::string, FileStamp> read_stamps_;
  std::map<std::string, FileStamp> seen_stamps_;
  std::vector<std::string> seen_pod_cgroups_;
  FileStamp seen_paused_;
  Clock::time_point next_server_read_;
  Duration retry_gap_ = std::chrono::milliseconds(500);  // until each server has answered once
  std::map<std::string, std::string> faults_;            // by what was being read
  std::set<std::string> unread_;
  std::optional<Inputs> published_;
};

}  // namespace koord::hook
