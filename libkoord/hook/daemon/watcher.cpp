#include "hook/daemon/watcher.hpp"

#include <filesystem>

#include "base/log.hpp"
#include "hook/apply/state.hpp"

namespace koord::hook {
namespace {

constexpr char the_files[] = "the files";

ReadSchedule::Time steady_now() { return std::chrono::steady_clock::now(); }

LastInputs last_inputs_of(const Sources& sources, const Settings& settings) {
  LastInputs inputs{.node_name = sources.choice().fallback,
                    .feature_gates = {settings.feature_gates.enabled.begin(), settings.feature_gates.enabled.end()},
                    .keeps_quota_with_cpuset = settings.keeps_quota_with_cpuset,
                    .outlines = sources.outlines()};
  std::error_code unused;
  for (const std::string& path : sources.paths()) inputs.files.push_back(std::filesystem::absolute(path, unused));
  return inputs;
}

}  // namespace

Watcher::Watcher(const DaemonSettings& settings, Sources sources, NodeCache& cache, Counters& counters,
                 Troubles& troubles, std::function<void()> on_change)
    : settings_(settings),
      sources_(std::move(sources)),
      cache_(cache),
      counters_(counters),
      troubles_(troubles),
      on_change_(std::move(on_change)),
      read_stamps_(sources_.file_stamps()),
      seen_stamps_(read_stamps_),
      koordlet_schedule_(settings.sync_interval),
      save_schedule_(settings.sync_interval) {
  sources_.check_credentials();
  sources_.read_files();
  sources_.look_for_koordlet(true);
  // The pods come first, as the kubelet may well answer while the API server lets each request time out.
  const ReadSchedule schedule(settings.sync_interval);
  if (sources_.has_server()) feeds_.push_back({"the pods", &Sources::read_pods, schedule});
  if (sources_.has_api_server()) {
    feeds_.push_back({"the Node", &Sources::read_node, schedule});
    feeds_.push_back({"the NodeSLO", &Sources::read_slo, schedule});
  }
  start_from_last_inputs();
  publish();
}

void Watcher::start_from_last_inputs() {
  if (feeds_.empty()) return;
  const std::optional<LastInputs> last = read_last_inputs(settings_.paths);
  if (!last || last->node_name != sources_.choice().fallback) return;
  const Outlines& outlines = last->outlines;
  sources_.restore(sources_.has_api_server() ? outlines : Outlines{.pods = outlines.pods});
  for (Feed& feed : feeds_) {
    const bool is_remembered = (feed.read == &Sources::read_pods && outlines.pods) ||
                               (feed.read == &Sources::read_node && outlines.node) ||
                               (feed.read == &Sources::read_slo && (outlines.slo || outlines.api_server_has_no_slo));
    if (is_remembered) feed.knowledge = Feed::Knowledge::remembered;
  }
}

void Watcher::record_failure(const std::string& what, const Error& error, bool has_earlier) {
  ++counters_.input_errors;
  if (std::exchange(faults_[what], error.what()) == error.what()) return;
  report_stale_inputs();
  log::error("cannot read {}{}: {}", what, has_earlier ? ", so what was read last still holds" : "", error.what());
}

void Watcher::record_success(const std::string& what) {
  if (faults_.erase(what) == 0) return;
  report_stale_inputs();
  log::info("can read {} again", what);
}

void Watcher::report_stale_inputs() {
  Troubles::Report report;
  for (const auto& [what, fault] : faults_) {
    const auto feed = std::ranges::find(feeds_, what, &Feed::what);
    const Feed::Knowledge knowledge = feed == feeds_.end() ? Feed::Knowledge::read : feed->knowledge;
    // The fault's own text may name servers and users, so it is only in the log.
    report.faults.push_back(fmt::format("cannot read {}{}{}", what,
                                        knowledge == Feed::Knowledge::none ? "" : "; going on with what was read last",
                                        knowledge == Feed::Knowledge::remembered ? ", before the daemon started" : ""));
  }
  counters_.stale_inputs = faults_.size();
  troubles_.set("inputs", std::move(report));
}

/// Only once they have stopped changing, as an editor may empty a file before it fills it.
bool Watcher::read_changed_files() {
  const std::map<std::string, FileStamp> stamps = sources_.file_stamps();
  if (std::exchange(seen_stamps_, stamps) != stamps || stamps == read_stamps_) return false;
  read_stamps_ = stamps;
  try {
    sources_.read_files();
  } catch (const Error& error) {
    record_failure(the_files, error, true);
    return false;
  }
  record_success(the_files);
  log::info("read the changed files");
  return true;
}

void Watcher::ask(Feed& feed) {
  try {
    (sources_.*feed.read)();
  } catch (const Error& error) {
    feed.schedule.record_failure(steady_now(), error);
    record_failure(feed.what, error, feed.knowledge != Feed::Knowledge::none);
    // The next request may take as long as this one to fail.
    publish();
    return;
  }
  feed.schedule.record_success(steady_now());
  feed.knowledge = Feed::Knowledge::read;
  record_success(feed.what);
}

void Watcher::publish() {
  using Freshness = KnownNode::Freshness;
  if (std::ranges::count(feeds_, Feed::Knowledge::none, &Feed::knowledge) > 0) return;
  Freshness freshness = Freshness::read;
  if (std::ranges::count(feeds_, Feed::Knowledge::remembered, &Feed::knowledge) > 0) {
    freshness = faults_.empty() ? Freshness::about_to_be_read : Freshness::remembered;
  }
  Inputs inputs = sources_.inputs();
  if (inputs == published_ && freshness == published_freshness_) return;
  published_ = inputs;
  published_freshness_ = freshness;
  cache_.set_inputs(std::move(inputs), freshness);
  on_change_();
}

bool Watcher::have_pod_cgroups_changed() {
  const std::shared_ptr<const TargetNode> target = cache_.lock()->target;
  const std::vector<std::string> pod_cgroups = target->pod_cgroups();
  return std::exchange(seen_pod_cgroups_, pod_cgroups) != pod_cgroups;
}

/// Also when one has run out.
bool Watcher::have_pauses_changed() {
  std::optional<PausedPods> paused;
  try {
    paused = read_paused_pods(settings_.paths);
  } catch (const Error&) {
    // That is a change too, after which the pass reports the fault.
  }
  return std::exchange(seen_paused_, paused) != paused;
}

void Watcher::poll(bool is_list_stale) {
  const bool has_read_files = read_changed_files();
  // A new pod has a cgroup well before the next list is due.
  const bool is_list_wanted = !feeds_.empty() && (have_pod_cgroups_changed() || is_list_stale);
  bool has_looked = has_read_files;
  for (Feed& feed : feeds_) {
    const bool is_wanted = has_read_files || (is_list_wanted && feed.read == &Sources::read_pods);
    if (!feed.schedule.is_due(steady_now(), is_wanted)) continue;
    ask(feed);
    has_looked = true;
  }
  if (koordlet_schedule_.is_due(steady_now(), has_read_files)) {
    sources_.look_for_koordlet(false);
    koordlet_schedule_.record_success(steady_now());
    has_looked = true;
  }
  if (has_looked) publish();
  if (have_pauses_changed()) on_change_();
}

void Watcher::save_inputs() {
  // Until then, the file may hold more than we do.
  if (settings_.is_dry_run || !published_) return;
  LastInputs inputs = last_inputs_of(sources_, settings_.hooks);
  if (!save_schedule_.is_due(steady_now(), inputs != saved_ && save_fault_.empty())) return;
  save_schedule_.record_success(steady_now());
  try {
    const StateFile file = last_inputs_file(settings_.paths);
    if (inputs == saved_) {
      file.move_to_disk();
    } else {
      file.write(last_inputs_text(inputs), WhenFull::use_memory);
    }
  } catch (const Error& error) {
    if (std::exchange(save_fault_, error.what()) != error.what())
      log::error("cannot keep the inputs: {}", error.what());
    return;
  }
  saved_ = std::move(inputs);
  save_fault_.clear();
}

}  // namespace koord::hook
