#include "kube/controllers/release_hooks.hpp"

#include <fmt/core.h>

namespace koord::kube {
namespace {

std::string_view release_name_of(const Meta& meta) {
  const std::string_view instance = meta.labels["app.kubernetes.io/instance"];
  return instance.empty() ? meta.labels["release"] : instance;
}

/// A release is upgraded if one of its workloads or Services is in the cluster already.
bool is_of_an_upgrade(const Meta& hook, const Inventory& inventory) {
  const std::string_view release = release_name_of(hook);
  const auto is_there_already = [&](const auto& object) {
    const std::string_view other = release_name_of(object.meta);
    return object.meta.is_update && !object.meta.is_hook && (release.empty() || other.empty() || other == release);
  };
  return std::ranges::any_of(inventory.services, is_there_already) ||
         std::ranges::any_of(inventory.workloads,
                             [&](const auto& list) { return std::ranges::any_of(list, is_there_already); });
}

Turns turns_of(const Meta& hook, const Inventory& inventory) {
  const HookEvents events = hook.hook_events;
  if (is_of_an_upgrade(hook, inventory)) return {events.pre_upgrade, events.post_upgrade};
  return {events.pre_install, events.post_install};
}

/// Whether it is one of the release's ordinary objects, and so does not exist until the first hooks have ended.
template <typename T>
bool comes_after(const T* object, const Meta& hook) {
  return object != nullptr && object->meta.is_raw() && !object->meta.is_update && !object->meta.is_hook &&
         object->meta.source.file == hook.source.file && !release_name_of(hook).empty() &&
         release_name_of(object->meta) == release_name_of(hook);
}

/// The object of its release that a hook needs too early, or nothing.
std::string needed_too_early(const PodSpec& spec, const Meta& hook, const Inventory& inventory) {
  if (comes_after(inventory.priority_classes.find(spec.priority_class), hook)) {
    return "PriorityClass " + spec.priority_class;
  }
  for (const Volume& volume : spec.volumes) {
    if (comes_after(inventory.volume_claims.find(hook.ns, volume.claim), hook)) {
      return "PersistentVolumeClaim " + volume.claim;
    }
  }
  return {};
}

void give_turns(Pod& pod, const Meta& hook, Inventory& inventory) {
  const Turns turns = turns_of(hook, inventory);
  pod.change_extras().turns = turns;
  inventory.notes.assume("hooks-end", "each hook of the release runs alone, and ends before the next step");
  const std::string needed = turns.before_release ? needed_too_early(*pod.spec, hook, inventory) : "";
  if (needed.empty()) return;
  pod.change_extras().refusal = fmt::format("the hook needs {}, which the release makes only after it", needed);
}

}  // namespace

void choose_hooks(Inventory& inventory) {
  if (!inventory.has_hooks) return;
  for_each_list(inventory, [&](std::string_view kind, auto& list) {
    // An earlier run may have left any other kind behind, and that stays.
    const bool ends = kind == "Job" || kind == "Pod";
    std::set<std::string> idle;
    for (const auto& object : list) {
      const Meta& meta = object.meta;
      if (meta.is_hook && (ends || !meta.is_update) && !turns_of(meta, inventory).any()) idle.insert(meta.key());
    }
    if (!idle.empty()) list.erase_if([&](const auto& object) { return idle.contains(object.meta.key()); });
  });
  for (Workload& job : inventory.workloads_of(Workload::Kind::job)) {
    if (job.meta.is_hook) give_turns(job.pod, job.meta, inventory);
  }
  for (Pod& pod : inventory.pods) {
    if (pod.meta.is_hook) give_turns(pod, pod.meta, inventory);
  }
}

}  // namespace koord::kube
