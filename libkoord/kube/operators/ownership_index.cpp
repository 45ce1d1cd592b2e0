#include "kube/operators/ownership_index.hpp"

namespace koord::kube {

OwnershipIndex::OwnershipIndex(Inventory& inventory) {
  for (Pod& pod : inventory.pods) {
    const Owner& owner = pod.meta.controller;
    if (!owner || pod.finished || pod.meta.terminating) continue;
    ++made_[{owner.kind, pod.meta.ns, owner.name}].pods;
    const Workload* top = inventory.top_controller_of(pod.meta);
    if (top == nullptr || top->meta.controller) pods_of_add_ons_[pod.meta.ns].push_back(&pod);
  }
  for_each_list(inventory, [&](std::string_view kind, const auto& list) {
    if (kind == "Pod" || kind == "PersistentVolumeClaim" || kind == "Service") return;
    for (const auto& object : list) {
      const Meta& meta = object.meta;
      if (!meta.controller) continue;
      made_[{meta.controller.kind, meta.ns, meta.controller.name}].others.push_back(
          {std::string(kind), meta.ns, meta.name});
    }
  });
}

bool OwnershipIndex::has_made_anything(std::string_view kind, const Meta& owner) const {
  return made_.contains({std::string(kind), owner.ns, owner.name});
}

std::int64_t OwnershipIndex::pods_below(std::string_view kind, const Meta& owner) const {
  std::int64_t pods = 0;
  // References may go round in a circle.
  std::set<Key> seen;
  for (std::vector<Key> open{Key{std::string(kind), owner.ns, owner.name}}; !open.empty();) {
    const auto found = made_.find(open.back());
    open.pop_back();
    if (found == made_.end() || !seen.insert(found->first).second) continue;
    pods += found->second.pods;
    open.insert(open.end(), found->second.others.begin(), found->second.others.end());
  }
  return pods;
}

std::vector<Pod*> OwnershipIndex::pods_of_add_ons(std::string_view ns, const LabelSelector& selector) const {
  std::vector<Pod*> pods;
  if (const auto found = pods_of_add_ons_.find(ns); found != pods_of_add_ons_.end()) {
    std::ranges::copy_if(found->second, std::back_inserter(pods),
                         [&](const Pod* pod) { return selector.matches(pod->meta.labels); });
  }
  return pods;
}

}  // namespace koord::kube
