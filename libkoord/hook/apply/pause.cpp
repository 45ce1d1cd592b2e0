#include "hook/apply/pause.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "hook/apply/state.hpp"
#include "host/root.hpp"

namespace koord::hook {
namespace {

/// The kubelet names each "NAMESPACE_NAME_UID", in pkg/kubelet/kuberuntime/helpers.go.
void add_pods_with_logs(const HostPaths& paths, std::set<std::string>& pods) {
  const auto directories = host::list_directory(paths.locate("", "/var/log/pods"));
  if (!directories) return;
  for (const std::string& directory : *directories) {
    const std::vector<std::string_view> parts = split(directory, "_");
    if (parts.size() == 3) pods.insert(fmt::format("{}/{}", parts[0], parts[1]));
  }
}

}  // namespace

void require_known_pod(const HostPaths& paths, const std::string& pod, const std::string& hint) {
  std::set<std::string> known = read_paused_pods(paths.state_directory());
  add_pods_with_logs(paths, known);
  // So a damaged journal does not stand in the way of a pause.
  if (known.contains(pod)) return;
  for (const auto& [where, entry] : read_journal(paths.state_directory())) {
    if (!entry.subject.pod.empty()) known.insert(entry.subject.pod);
  }
  if (known.contains(pod)) return;
  const std::string guess = did_you_mean(pod, std::vector<std::string_view>(known.begin(), known.end()));
  throw Error::bad_input(fmt::format("no pod {} is in /var/log/pods, in the journal or paused", pod), {},
                         guess.empty() ? hint : guess);
}

void pause_pod(const HostPaths& paths, const std::string& pod, bool may_be_unknown) {
  if (!may_be_unknown) require_known_pod(paths, pod, "--force pauses a pod that has yet to come");
  StateLock(paths.state_directory()).set_paused(pod, true);
}

void resume_pod(const HostPaths& paths, const std::string& pod) {
  const PausedPods paused = read_paused_pods(paths.state_directory());
  const std::string others = paused.empty() ? "no pod is paused" : "paused are " + join(paused, ", ");
  require_known_pod(paths, pod, others);
  if (!StateLock(paths.state_directory()).set_paused(pod, false)) log::warning("{} was not paused; {}", pod, others);
}

}  // namespace koord::hook
