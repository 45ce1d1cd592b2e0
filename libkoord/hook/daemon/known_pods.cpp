#include "hook/daemon/known_pods.hpp"

namespace koord::hook {

void KnownPods::set_listed(std::vector<Pod> pods) {
  listed_ = std::move(pods);
  listed_at_.clear();
  for (std::size_t index = 0; index < listed_.size(); ++index) {
    if (!listed_[index].uid.empty()) listed_at_[listed_[index].uid] = index;
  }
}

bool KnownPods::add(Sandbox sandbox) {
  if (sandbox.pod.uid.empty()) return false;
  Sandbox& known = sandboxes_[sandbox.pod.uid];
  const bool has_moved = (known.pod.has_own_cpus() || sandbox.pod.has_own_cpus()) &&
                         known.pod.resource_status != sandbox.pod.resource_status;
  // The proxy names no sandbox, and must not wipe out what NRI has told.
  if (sandbox.id.empty()) {
    sandbox.id = known.id;
    sandbox.pod.sandbox_name = known.pod.sandbox_name;
  }
  if (known.id == sandbox.id || known.id.empty()) sandbox.pod.containers = std::move(known.pod.containers);
  known = std::move(sandbox);
  return has_moved;
}

bool KnownPods::remove(const std::string& uid, const std::string& sandbox_id) {
  // The end of an old sandbox may come after the start of the pod's next.
  const auto found = sandboxes_.find(uid);
  if (found == sandboxes_.end() || found->second.id != sandbox_id) return false;
  const bool had_own_cpus = found->second.pod.has_own_cpus();
  sandboxes_.erase(found);
  return had_own_cpus;
}

void KnownPods::add_container(const std::string& uid, Container container) {
  const auto found = sandboxes_.find(uid);
  if (found == sandboxes_.end()) return;
  Container* earlier = found->second.pod.container_named(container.name);
  if (earlier == nullptr) {
    found->second.pod.containers.push_back(std::move(container));
  } else if (container.id.empty()) {
    earlier->quota = container.quota;
  } else {
    *earlier = std::move(container);
  }
}

void KnownPods::expect_start(const std::string& cgroup_name) {
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(starting_, [&](const auto& item) { return item.second < now; });
  if (!cgroup_name.empty()) starting_[cgroup_name] = now + std::chrono::minutes(2);
}

void KnownPods::remove_container(const std::string& uid, const std::string& id) {
  const auto found = sandboxes_.find(uid);
  if (found == sandboxes_.end()) return;
  std::erase_if(found->second.pod.containers, [&](const Container& container) { return container.id == id; });
}

void KnownPods::keep_sandboxes(const std::function<bool(const Sandbox&)>& is_kept) {
  std::erase_if(sandboxes_, [&](const auto& item) { return !is_kept(item.second); });
}

const Sandbox* KnownPods::sandbox(const std::string& uid) const {
  const auto found = sandboxes_.find(uid);
  return found == sandboxes_.end() ? nullptr : &found->second;
}

Pod KnownPods::merged(const Pod& told) const {
  const auto position = listed_at_.find(told.uid);
  if (position == listed_at_.end()) return told;
  Pod pod = listed_[position->second];
  if (!told.cgroup.empty()) pod.cgroup = told.cgroup;
  if (!told.fault.empty()) pod.fault = told.fault;
  if (!trusts_runtime_ids_) return pod;
  pod.sandbox_name = told.sandbox_name;
  for (const Container& running : told.containers) {
    Container* container = pod.container_named(running.name);
    if (container == nullptr) {
      container = &pod.containers.emplace_back(running);
      container->is_ephemeral = true;
    }
    if (running.quota > 0) container->quota = running.quota;
    if (running.cgroup_name.empty() || container->id.ends_with("://" + running.id)) continue;
    container->cgroup_name = running.cgroup_name;
    container->has_ended = false;
  }
  return pod;
}

std::vector<Pod> KnownPods::merged() const {
  std::vector<Pod> pods;
  pods.reserve(std::max(listed_.size(), sandboxes_.size()));
  for (const Pod* pod : unmerged()) {
    const Sandbox* told = sandbox(pod->uid);
    pods.push_back(told != nullptr ? merged(told->pod) : *pod);
    // A container whose id is in the list has been started, or has failed to.
    for (Container& container : pods.back().containers) {
      const auto starting = starting_.find(container.cgroup_name);
      container.is_starting = starting != starting_.end() && std::chrono::steady_clock::now() < starting->second;
    }
  }
  return pods;
}

PodList KnownPods::unmerged() const {
  PodList pods = list_of(listed_);
  for (const auto& [uid, sandbox] : sandboxes_) {
    if (!is_listed(uid)) pods.push_back(&sandbox.pod);
  }
  return pods;
}

}  // namespace koord::hook
