#include "hook/daemon/watcher.hpp"

#include "base/log.hpp"
#include "hook/apply/state.hpp"

namespace koord::hook {
namespace {

constexpr char the_node[] = "the Node";
constexpr char the_slo[] = "the NodeSLO";
constexpr char the_pods[] = "the pods";

}  // namespace

Watcher::Watcher(const DaemonSettings& settings, Sources sources, NodeCache& cache, Counters& counters)
    : settings_(settings),
      sources_(std::move(sources)),
      cache_(cache),
      counters_(counters),
      read_stamps_(sources_.file_stamps()),
      seen_stamps_(read_stamps_) {
  sources_.read_files();
  if (sources_.has_api_server()) unread_ = {the_node, the_slo};
  if (sources_.has_server()) unread_.insert(the_pods);
  publish();
}

bool Watcher::try_to_read(const std::string& what, void (Sources::*read)()) {
  try {
    (sources_.*read)();
  } catch (const Error& error) {
    ++counters_.input_errors;
    if (std::exchange(faults_[what], error.what()) != error.what()) {
      log::error("cannot read {}{}: {}", what, unread_.contains(what) ? "" : ", so what was read last still holds",
                 error.what());
    }
    return false;
  }
  if (faults_.erase(what) > 0) log::info("can read {} again", what);
  unread_.erase(what);
  return true;
}

/// Only once they have stopped changing, as an editor may empty a file before it fills it.
bool Watcher::read_changed_files() {
  const std::map<std::string, FileStamp> stamps = sources_.file_stamps();
  if (std::exchange(seen_stamps_, stamps) != stamps || stamps == read_stamps_) return false;
  read_stamps_ = stamps;
  if (!try_to_read("the files", &Sources::read_files)) return false;
  log::info("read the changed files");
  return true;
}

bool Watcher::publish() {
  if (!unread_.empty()) return false;
  Inputs inputs = sources_.inputs();
  if (inputs == published_) return false;
  published_ = inputs;
  cache_.set_inputs(std::move(inputs));
  return true;
}

/// Returns whether it asked any.
bool Watcher::ask_servers(bool is_due, bool is_list_stale) {
  if (is_due) {
    try_to_read(the_node, &Sources::read_node);
    try_to_read(the_slo, &Sources::read_slo);
  }
  // A new pod has a cgroup well before the next list is due.
  const std::shared_ptr<const TargetNode> target = cache_.lock()->target;
  const std::vector<std::string> pod_cgroups = target->pod_cgroups();
  const bool have_pods_changed = std::exchange(seen_pod_cgroups_, pod_cgroups) != pod_cgroups;
  if (!have_pods_changed && !is_due && !is_list_stale) return false;
  try_to_read(the_pods, &Sources::read_pods);
  if (is_due) {
    const Duration interval = settings_.sync_interval;
    next_server_read_ = Clock::now() + (unread_.empty() ? interval : std::min(retry_gap_, interval));
    // A whole fleet that asked every second would keep a struggling API server down.
    retry_gap_ = std::min(2 * retry_gap_, interval);
  }
  return true;
}

bool Watcher::poll(bool is_list_stale) {
  const bool has_read_files = read_changed_files();
  const bool is_due = has_read_files || Clock::now() >= next_server_read_;
  const bool has_asked = sources_.has_server() && ask_servers(is_due, is_list_stale);
  const bool have_inputs_changed = (has_read_files || has_asked) && publish();
  const FileStamp paused = FileStamp::of(paused_pods_path(settings_.paths.state_directory()));
  const bool has_paused_changed = std::exchange(seen_paused_, paused) != paused;
  return have_inputs_changed || has_paused_changed;
}

}  // namespace koord::hook
