#include "kube/controllers/claims.hpp"

#include <fmt/core.h>

#include <bit>
#include <set>
#include <unordered_map>

#include "base/text.hpp"

namespace koord::kube {
namespace {

Meta owned_by(const Pod& pod, std::string name) {
  return {.name = std::move(name),
          .ns = pod.meta.ns,
          .controller = {"v1", "Pod", pod.meta.name},
          .source = pod.meta.source};
}

void make_device_claim(Pod& pod, const ClaimReference& reference, Inventory& inventory) {
  if (reference.claim_template.empty()) return;
  if (const std::string* made = pod.extras().generated_claims.find(reference.name)) {
    if (made->empty() || inventory.resource_claims.find(pod.meta.ns, *made) != nullptr) return;
  }
  const ResourceClaimTemplate* model = inventory.claim_templates.find(pod.meta.ns, reference.claim_template);
  if (model == nullptr) return;
  std::string name = fmt::format("{}-{}", pod.meta.name, reference.name);
  while (inventory.resource_claims.find(pod.meta.ns, name) != nullptr) name += "x";
  pod.change_extras().generated_claims.set(reference.name, name);
  inventory.resource_claims.add({owned_by(pod, name), model->spec});
}

/// Where the class's driver can make volumes, sorted. It is empty if the CSINodes do not tell.
std::vector<Labels> topologies_of(const StorageClass& storage, const Inventory& inventory) {
  std::map<std::string, Labels> by_values;
  for (const Node& node : inventory.nodes) {
    if (node.planned || (storage.allowed_topologies && !storage.allowed_topologies->matches("", node.meta.labels)))
      continue;
    const std::optional<Labels> topology = topology_of(node, storage, inventory);
    if (!topology) continue;
    std::string values;
    for (const auto& [key, value] : *topology) values += fmt::format("{}#{},", key, value);
    by_values.try_emplace(std::move(values), *topology);
  }
  std::vector<Labels> topologies;
  for (auto& [values, topology] : by_values) topologies.push_back(std::move(topology));
  return topologies;
}

/// The provisioner deals a StatefulSet's claims out in turn, from a place that the set's name decides, so that the
/// claims of one pod stay together. Follows getPVCNameHashAndIndexOffset in external-provisioner's topology.go.
std::uint32_t turn_of(std::string_view claim_name) {
  std::string_view stem = claim_name;
  const std::size_t dash = stem.rfind('-');
  const std::optional<std::int64_t> ordinal = dash != stem.npos ? parse_integer(stem.substr(dash + 1)) : std::nullopt;
  if (ordinal) {
    stem = stem.substr(0, dash);
    stem.remove_prefix(stem.rfind('-') + 1);
  }
  std::uint32_t fnv1 = 2166136261U;
  for (const char letter : stem) fnv1 = (fnv1 * 16777619U) ^ static_cast<unsigned char>(letter);
  return fnv1 + static_cast<std::uint32_t>(ordinal.value_or(0));
}

class VolumeController {
 public:
  explicit VolumeController(Inventory& inventory) : inventory_(inventory) {
    for (PersistentVolume& volume : inventory.volumes) {
      if (!volume.claim_key.empty()) {
        reserved_.emplace(volume.claim_key, &volume);
      } else if (volume.available) {
        unclaimed_.push_back(&volume);
      }
    }
  }

  void bind_if_possible(VolumeClaim& claim) {
    if (!claim.spec.volume_name.empty()) {
      PersistentVolume* named = inventory_.volumes.find(claim.spec.volume_name);
      if (named != nullptr && (named->is_reserved_for(claim) || (named->claim_key.empty() && named->suits(claim)))) {
        bind(claim, *named);
      }
      return;
    }
    if (const auto at = reserved_.find(claim.meta.key()); at != reserved_.end()) {
      if (at->second->is_reserved_for(claim) && at->second->size >= claim.spec.size) {
        bind(claim, *at->second);
        return;
      }
    }
    const StorageClass* storage = inventory_.storage_classes.find(claim.class_name());
    if (storage != nullptr && storage->waits_for_consumer) return;
    if (PersistentVolume* smallest = smallest_free_for(claim)) {
      bind(claim, *smallest);
    } else if (storage != nullptr && storage->can_provision()) {
      provision(claim, *storage);
    }
  }

 private:
  PersistentVolume* smallest_free_for(const VolumeClaim& claim) const {
    // Volumes with fewer access modes are used up first.
    const auto rank = [](const PersistentVolume* of) { return std::pair(std::popcount(of->access_modes), of->size); };
    PersistentVolume* best = nullptr;
    for (PersistentVolume* volume : unclaimed_) {
      if (volume->is_free_for(claim) && (best == nullptr || rank(volume) < rank(best))) best = volume;
    }
    return best;
  }

  static void link(VolumeClaim& claim, PersistentVolume& volume) {
    claim.spec.volume_name = volume.meta.name;
    claim.meta.annotations.set(bind_completed_annotation, "yes");
    volume.claim_key = claim.meta.key();
    volume.available = false;
  }

  void bind(VolumeClaim& claim, PersistentVolume& volume) {
    link(claim, volume);
    inventory_.notes.assume("claim-bound", fmt::format("PersistentVolumeClaim {} is taken as bound to volume {}",
                                                       claim.meta.key(), volume.meta.name));
  }

  /// A pod that mounts the claim, and that no node in one of these places could take. Or null.
  const Pod* pod_tied_elsewhere(const VolumeClaim& claim, std::span<const Labels> topologies) {
    if (users_.empty()) {
      for (const Pod& pod : inventory_.pods) {
        for (const Volume& volume : pod.spec->volumes) {
          if (pod.is_pending() && !volume.disk)
            users_.emplace(pod.meta.ns + "/" + volume.claim_in(pod.meta.name), &pod);
        }
      }
    }
    const auto user = users_.find(claim.meta.key());
    if (user == users_.end()) return nullptr;
    const PodSpec& spec = *user->second->spec;
    const auto has_a_node = [&](const Labels& topology) {
      return std::ranges::any_of(inventory_.nodes, [&](const Node& node) {
        return node.meta.labels.includes(topology) && spec.selects_node(node.meta.name, node.meta.labels) &&
               forbidding_taint(node.taints, spec.tolerations) == nullptr;
      });
    };
    const auto usable = std::ranges::count_if(topologies, has_a_node);
    return usable > 0 && usable < std::ssize(topologies) ? user->second : nullptr;
  }

  void provision(VolumeClaim& claim, const StorageClass& storage) {
    if (!topologies_.contains(&storage)) topologies_[&storage] = topologies_of(storage, inventory_);
    const std::vector<Labels>& topologies = topologies_[&storage];
    PersistentVolume volume = provisioned_volume(claim, storage);
    std::string reach = storage.allowed_topologies ? "all of its allowed topologies" : "every node";
    if (const Pod* pod = topologies.size() > 1 ? pod_tied_elsewhere(claim, topologies) : nullptr) {
      inventory_.notes.gap(
          "disk-zone-unknown", claim.meta.place("PersistentVolumeClaim"),
          fmt::format("StorageClass {} makes its disk at once in any zone, and pod {} can run in only some",
                      storage.meta.name, pod->meta.key()),
          "use a class with volumeBindingMode WaitForFirstConsumer, or with allowedTopologies");
    } else if (!topologies.empty()) {
      const Labels& topology = topologies[turn_of(claim.meta.name) % topologies.size()];
      volume.node_affinity = nodes_labelled(topology);
      reach = "the nodes with " + LabelSelector::of(topology).text();
    }
    while (inventory_.volumes.find(volume.meta.name) != nullptr) volume.meta.name += "x";
    link(claim, inventory_.volumes.add(std::move(volume)));
    inventory_.notes.assume("volume-provisioned",
                            fmt::format("PersistentVolumeClaim {} is taken as provisioned by {}, and reachable from {}",
                                        claim.meta.key(), storage.provisioner, reach));
  }

  Inventory& inventory_;
  std::unordered_map<std::string, PersistentVolume*> reserved_;
  std::vector<PersistentVolume*> unclaimed_;
  // Both are filled on first use.
  std::map<const StorageClass*, std::vector<Labels>> topologies_;
  std::unordered_map<std::string, const Pod*> users_;  // by claim
};

}  // namespace

PersistentVolume provisioned_volume(const VolumeClaim& claim, const StorageClass& storage) {
  const std::string name = fmt::format("pvc-{}.{}", claim.meta.ns, claim.meta.name);
  const std::string_view migrated = InTreeDisk::driver_of(storage.provisioner);
  return {.meta = {.name = name, .source = claim.meta.source},
          .size = claim.spec.size,
          .access_modes = claim.spec.access_modes,
          .storage_class = storage.meta.name,
          .attributes_class = claim.spec.attributes_class,
          .is_block = claim.spec.is_block,
          .claim_key = claim.meta.key(),
          .node_affinity = storage.allowed_topologies,
          .csi_driver = migrated.empty() ? storage.provisioner : std::string(migrated),
          .csi_handle = name};
}

std::optional<Labels> topology_of(const Node& node, const StorageClass& storage, const Inventory& inventory) {
  const CsiNode* drivers = inventory.csi_nodes.find(node.meta.name);
  if (drivers == nullptr) return std::nullopt;
  const auto keys = drivers->topology_keys.find(storage.csi_driver());
  if (keys == drivers->topology_keys.end() || keys->second.empty()) return std::nullopt;
  Labels topology;
  for (const std::string& key : keys->second) {
    if (node.meta.labels.find(key) == nullptr) return std::nullopt;
    topology.set(key, node.meta.labels[key]);
  }
  return topology;
}

NodeSelector nodes_labelled(const Labels& labels) { return {{NodeTerm{LabelSelector::of(labels).requirements}}}; }

void make_pod_claims(Inventory& inventory) {
  for (Pod& pod : inventory.pods) {
    if (pod.finished || pod.meta.terminating || !(pod.meta.is_raw() || pod.node_name.empty())) continue;
    for (const Volume& volume : pod.spec->volumes) {
      if (!volume.ephemeral) continue;
      std::string name = volume.claim_in(pod.meta.name);
      if (inventory.volume_claims.find(pod.meta.ns, name) != nullptr) continue;
      inventory.volume_claims.add(
          {.meta = owned_by(pod, std::move(name)), .spec = *volume.ephemeral, .planned = pod.planned});
    }
    for (const ClaimReference& reference : pod.spec->resource_claims) make_device_claim(pod, reference, inventory);
  }
}

void bind_volume_claims(Inventory& inventory) {
  const StorageClass* fallback = inventory.default_storage_class();
  VolumeController controller(inventory);
  for (VolumeClaim& claim : inventory.volume_claims) {
    // A dumped claim that is unbound has had its chance: whatever holds it back there would here too.
    if (!claim.meta.is_raw()) continue;
    if (!claim.spec.storage_class && fallback != nullptr) claim.spec.storage_class = fallback->meta.name;
    if (!claim.is_bound()) controller.bind_if_possible(claim);
  }
}

}  // namespace koord::kube
