#pragma once

#include "hook/apply/last_inputs.hpp"
#include "hook/daemon/counters.hpp"
#include "hook/daemon/node_cache.hpp"
#include "hook/daemon/read_schedule.hpp"
#include "hook/daemon/troubles.hpp"
#include "hook/model/sources.hpp"

namespace koord::hook {

/// Keeps a NodeCache's inputs up to date. What cannot be read keeps its last good value, even from before a restart.
class Watcher {
 public:
  /// Reads the files and the credentials, and throws if they are bad. Contacts nothing yet. `on_change` is called
  /// whenever a pass is due.
  Watcher(const DaemonSettings& settings, Sources sources, NodeCache& cache, Counters& counters, Troubles& troubles,
          std::function<void()> on_change);

  /// Reads whatever is due. Call it about once a second.
  void poll(bool is_list_stale);
  /// Keeps the inputs for the next daemon, if they have changed. It may wait long for the disk.
  void save_inputs();
  /// From any thread: ends the request under way.
  void cancel() { sources_.cancel(); }

 private:
  /// One kind of object from a server.
  struct Feed {
    enum class Knowledge { none, remembered, read };

    std::string what;  // "the Node"
    void (Sources::*read)();
    ReadSchedule schedule;
    Knowledge knowledge = Knowledge::none;
  };

  void start_from_last_inputs();
  bool read_changed_files();
  void ask(Feed& feed);
  void record_failure(const std::string& what, const Error& error, bool has_earlier);
  void record_success(const std::string& what);
  void report_stale_inputs();
  bool have_pod_cgroups_changed();
  bool have_pauses_changed();
  void publish();

  const DaemonSettings& settings_;
  Sources sources_;
  NodeCache& cache_;
  Counters& counters_;
  Troubles& troubles_;
  const std::function<void()> on_change_;
  std::vector<Feed> feeds_;
  std::map<std::string, FileStamp> read_stamps_;
  std::map<std::string, FileStamp> seen_stamps_;
  std::vector<std::string> seen_pod_cgroups_;
  std::optional<PausedPods> seen_paused_;
  ReadSchedule koordlet_schedule_;
  std::map<std::string, std::string> faults_;  // by what was being read
  std::optional<Inputs> published_;
  KnownNode::Freshness published_freshness_ = KnownNode::Freshness::read;
  std::optional<LastInputs> saved_;
  ReadSchedule save_schedule_;
  std::string save_fault_;
};

}  // namespace koord::hook
