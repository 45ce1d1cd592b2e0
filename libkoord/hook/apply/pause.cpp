#include "hook/apply/pause.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "hook/apply/last_inputs.hpp"
#include "hook/apply/pod_names.hpp"
#include "hook/apply/state.hpp"

namespace koord::hook {

void require_known_pod(const HostPaths& paths, const std::string& pod, const std::string& hint) {
  std::set<std::string> known = read_paused_pods(paths);
  for (const Pod& logged : pods_with_logs(paths)) known.insert(logged.full_name());
  if (known.contains(pod)) return;
  // The daemon's own pod does not see the kubelet's logs.
  if (const std::optional<LastInputs> last = read_last_inputs(paths)) {
    for (const Pod& listed : last->outlines.decode_pods()) known.insert(listed.full_name());
  }
  // So a damaged journal does not stand in the way of a pause.
  if (known.contains(pod)) return;
  for (const auto& [where, entry] : read_journal(paths)) {
    if (!entry.subject.pod.empty()) known.insert(entry.subject.pod);
  }
  if (known.contains(pod)) return;
  const std::string guess = did_you_mean(pod, std::vector<std::string_view>(known.begin(), known.end()));
  throw Error::bad_input(
      fmt::format("no pod {} is in /var/log/pods, in the daemon's list, in the journal or paused", pod), {},
      guess.empty() ? hint : guess);
}

std::optional<std::int64_t> pause_pod(const HostPaths& paths, const std::string& pod, bool may_be_unknown,
                                      std::optional<Duration> length) {
  if (length && (*length <= Duration::zero() || *length > std::chrono::years(10))) {
    throw Error::bad_input("--for must be more than 0, and at most 10 years");
  }
  if (!may_be_unknown) require_known_pod(paths, pod, "--force pauses a pod that has yet to come");
  StateLock state(paths);
  std::optional<std::int64_t> until;
  if (length) {
    const auto end = std::chrono::system_clock::now() + *length;
    until = std::chrono::ceil<std::chrono::seconds>(end.time_since_epoch()).count();
  }
  state.pause(pod, until);
  if (are_pauses_in_memory(paths)) log::warning("the disk is full, so a reboot would end this pause");
  return until;
}

void resume_pod(const HostPaths& paths, const std::string& pod) {
  const PausedPods paused = read_paused_pods(paths);
  const std::string others = paused.empty() ? "no pod is paused" : "paused are " + join(paused, ", ");
  require_known_pod(paths, pod, others);
  if (!StateLock(paths).resume(pod)) log::warning("{} was not paused; {}", pod, others);
}

}  // namespace koord::hook
