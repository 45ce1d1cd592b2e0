#include "hook/serve/watcher.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "hook/state.hpp"
#include "host/root.hpp"

namespace koord::hook {
namespace {

constexpr char the_node[] = "the Node", the_slo[] = "the NodeSLO", the_pods[] = "the pods";

}  // namespace

Watcher::Watcher(const Options& options, Duration server_interval, Agent& agent, Counters& counters)
    : sources_(options),
      server_interval_(server_interval),
      asks_servers_(options.kube.asks_for_api() || options.kube.asks_for_kubelet()),
      agent_(agent),
      counters_(counters),
      read_signature_(sources_.file_signature()),
      seen_signature_(read_signature_) {
  sources_.read_files();
  if (options.kube.asks_for_api()) unread_ = {the_node, the_slo};
  if (asks_servers_) unread_.insert(the_pods);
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
  const std::string signature = sources_.file_signature();
  if (std::exchange(seen_signature_, signature) != signature || signature == read_signature_) return false;
  read_signature_ = signature;
  if (!try_to_read("the files", &Sources::read_files)) return false;
  log::info("read the changed files");
  return true;
}

/// A new pod has a cgroup well before the next list is due.
std::string Watcher::pod_directories() const {
  const std::shared_ptr<const Machine> machine = agent_.machine();
  std::string names;
  for (const KubeQos tier : host::kube_qos_classes) {
    names += join(machine->tree.children(host::Controller::cpu, machine->layout.tier(tier)), "/");
  }
  return names;
}

bool Watcher::publish() {
  if (!unread_.empty()) return false;
  Inputs inputs = sources_.inputs();
  if (inputs == published_) return false;
  published_ = inputs;
  agent_.set_inputs(std::move(inputs));
  return true;
}

bool Watcher::poll(bool is_list_stale) {
  bool has_read = read_changed_files();
  if (asks_servers_) {
    const bool is_due = has_read || Clock::now() >= next_server_read_;
    if (is_due) {
      try_to_read(the_node, &Sources::read_node);
      try_to_read(the_slo, &Sources::read_slo);
    }
    const std::string directories = pod_directories();
    if (std::exchange(seen_pod_directories_, directories) != directories || is_due || is_list_stale) {
      try_to_read(the_pods, &Sources::read_pods);
      has_read = true;
    }
    if (is_due) {
      next_server_read_ = Clock::now() + (unread_.empty() ? server_interval_ : std::min(retry_gap_, server_interval_));
      // A whole fleet that asked every second would keep a struggling API server down.
      retry_gap_ = std::min(2 * retry_gap_, server_interval_);
    }
  }
  // The reconciler reads it properly, and reports what is wrong with it.
  const std::string paused = host::read_file(paused_pods_path(agent_.settings().paths.state_directory())).value_or("");
  const bool has_paused_changed = std::exchange(seen_paused_, paused) != paused;
  return (has_read && publish()) || has_paused_changed;
}

}  // namespace koord::hook
