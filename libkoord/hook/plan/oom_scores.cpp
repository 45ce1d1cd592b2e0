#include "hook/plan/oom_scores.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/text.hpp"
#include "host/root.hpp"

namespace koord::hook {
namespace {

/// The process's directory in /proc, which stays that process's. Nothing if it is not in the cgroup: the id may have
/// been given out again, or /proc may be another PID namespace's.
Descriptor open_process(const TargetNode& target, pid_t pid, std::string_view cgroup) {
  const std::string path = fmt::format("{}/{}", target.switch_files.proc, pid);
  Descriptor directory(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!directory) return directory;
  const Expected<std::string> membership = host::read_file_at(directory.get(), "cgroup");
  // Only the last name is the same from every cgroup namespace.
  const std::string_view name = cgroup.substr(cgroup.rfind('/') + 1);
  return membership && membership->find(name) == std::string::npos ? Descriptor() : std::move(directory);
}

}  // namespace

std::vector<std::string> read_oom_scores(const TargetNode& target, const std::string& cgroup) {
  std::vector<std::string> scores;
  for (const pid_t pid : target.tree.processes(cgroup)) {
    const Descriptor process = open_process(target, pid, cgroup);
    if (!process) continue;
    if (const auto text = host::read_file_at(process.get(), std::string(oom_score_file))) {
      scores.emplace_back(trim(*text));
    }
  }
  return scores;
}

Expected<void> write_oom_scores(const TargetNode& target, const std::string& cgroup, const std::string& score) {
  const std::string name(oom_score_file);
  Expected<void> result = system_error(name, ESRCH);
  for (const pid_t pid : target.tree.processes(cgroup)) {
    const Descriptor process = open_process(target, pid, cgroup);
    if (!process) continue;
    const Descriptor file(::openat(process.get(), name.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    const Expected<void> written = file ? host::write_value(file, score, name) : system_error(name, errno);
    if (written) {
      result = {};
    } else if (written.error().number != ESRCH && written.error().number != ENOENT) {
      return written;
    }
  }
  return result;
}

void compare_oom_scores(const TargetNode& target, const std::string& cgroup, const DesiredValue<std::int64_t>& wanted,
                        const Subject& subject, Plan& plan) {
  Change change{.where = {Location::Kind::oom_scores, cgroup, std::string(oom_score_file)},
                .to = std::to_string(wanted.value),
                .hook = std::string(wanted.hook),
                .reason = wanted.reason,
                .subject = subject};
  if (target.is_assumed) {
    plan.changes.push_back(std::move(change));
    return;
  }
  const std::vector<std::string> scores = read_oom_scores(target, cgroup);
  plan.files_read += 1 + 2 * scores.size();
  // Only v2 tells a container that is starting or ending from one whose processes are hidden.
  if (scores.empty() && target.tree.version() == host::CgroupVersion::v2 && target.tree.processes(cgroup).empty())
    return;
  if (scores.empty()) {
    plan.diagnostics.insert({Diagnostic::Kind::problem, subject.text, change.hook,
                             "its processes cannot be seen; this hook needs the host's PID namespace"});
    return;
  }
  const std::size_t differing = scores.size() - std::ranges::count(scores, *change.to);
  if (differing == 0) return;
  change.from = scores.front();
  // The runtime gives its own score to each process that it starts later, as for kubectl exec.
  if (change.from == change.to) change.reason += fmt::format(", which {} of its processes lack", differing);
  plan.changes.push_back(std::move(change));
}

}  // namespace koord::hook
