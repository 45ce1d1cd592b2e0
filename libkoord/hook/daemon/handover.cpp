#include "hook/daemon/handover.hpp"

namespace koord::hook {

using host::CgroupFile;

std::optional<std::vector<Change>> Handovers::Entry::changes(const Pod& pod, const TargetNode& target) const {
  std::optional<std::string> name;
  for (const Container& candidate : pod.containers) {
    if (candidate.name == container) name = cgroup_name_of(candidate, target.layout);
  }
  const std::string parent = cgroup_of(pod, target.layout);
  const std::string cgroup = host::child_path(parent, name.value_or(""));
  if (!name || !pod.fault.empty() || !target.has_cgroup(cgroup)) return std::nullopt;

  // In v1, the runtime makes the cgroup in one hierarchy after another.
  for (const host::Controller controller : {host::Controller::cpuset, host::Controller::memory}) {
    if (target.tree.exists(controller, parent) && !target.tree.exists(controller, cgroup)) return std::nullopt;
  }

  const host::CgroupVersion version = target.tree.version();
  const bool is_v1 = version == host::CgroupVersion::v1;
  std::vector<Change> changes;
  const auto add = [&](CgroupFile file, const auto& wanted, std::string from, std::string to, Content or_else = {}) {
    const Expected<std::string> current = target.tree.read(file, cgroup);
    if (!current || host::same_value(file, from, to)) return;
    // The runtime may have made the cgroup and not yet filled it in. That is no drift.
    if (!host::same_value(file, *current, to)) or_else = *current;
    changes.push_back({{Location::Kind::cgroup_file, cgroup, std::string(host::file_name(file, version))},
                       std::move(from),
                       std::move(to),
                       std::string(wanted.hook),
                       wanted.reason,
                       Subject::container_of(pod, container),
                       std::move(or_else)});
  };
  const auto add_limit = [&](CgroupFile file, const auto& wanted, std::optional<std::int64_t> earlier) {
    if (!wanted) return;
    add(file, *wanted, host::kernel_text(file, version, earlier.value_or(host::unlimited)),
        host::kernel_text(file, version, wanted->value));
  };
  if (const auto& wanted = given.shares) {
    const std::string of_new_cgroup = is_v1 ? "1024" : "100";
    add(CgroupFile::shares, *wanted,
        before.shares ? host::kernel_text(CgroupFile::shares, version, *before.shares) : of_new_cgroup,
        host::kernel_text(CgroupFile::shares, version, wanted->value),
        is_v1 ? Content() : std::to_string(host::quadratic_weight(wanted->value)));
  }
  add_limit(CgroupFile::quota, given.quota, before.quota);
  add_limit(CgroupFile::memory, given.memory, before.memory);
  // A runtime gives memory and swap together the same limit.
  add_limit(CgroupFile::memory_and_swap, given.memory, before.memory);
  if (given.cpus && !given.cpus->value.empty()) {
    const std::string inherited = is_v1 ? target.tree.read(CgroupFile::cpus, parent).value_or("") : "";
    add(CgroupFile::cpus, *given.cpus, before.cpus ? before.cpus->text() : inherited, given.cpus->value.text());
  }
  return changes;
}

void Handovers::add(const Pod& pod, const std::string& container, const Resources& before, const Desired& given) {
  const Desired resources{.shares = given.shares, .quota = given.quota, .memory = given.memory, .cpus = given.cpus};
  entries_.insert_or_assign({pod.uid, container}, Entry{container, before, resources});
}

std::vector<Change> Handovers::take_started(const std::vector<Pod>& pods, const TargetNode& target) {
  std::vector<Change> all;
  for (const Pod& pod : pods) {
    auto entry = entries_.lower_bound({pod.uid, ""});
    while (entry != entries_.end() && entry->first.first == pod.uid) {
      if (const std::optional<std::vector<Change>> changes = entry->second.changes(pod, target)) {
        all.insert(all.end(), changes->begin(), changes->end());
        entry = entries_.erase(entry);
      } else {
        ++entry;
      }
    }
  }
  return all;
}

void Handovers::forget_failed(const KnownPods& pods) {
  // A container that has no cgroup after this long failed to start, or has ended.
  const auto oldest = std::chrono::steady_clock::now() - std::chrono::minutes(2);
  std::erase_if(entries_, [&](const auto& item) {
    return item.second.time < oldest || pods.sandbox(item.first.first) == nullptr;
  });
}

}  // namespace koord::hook
