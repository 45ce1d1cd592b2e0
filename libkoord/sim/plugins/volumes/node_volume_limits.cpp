// Follows pkg/scheduler/framework/plugins/nodevolumelimits/csi.go.
#include <fmt/core.h>
#include "sim/framework/handle.hpp"
#include "sim/plugins/volumes/volume_binder.hpp"

namespace koord::sim {
namespace {

/// A volume that a CSI driver attaches.
struct Attached {
  std::string_view driver;
  std::string_view handle;
  /// Stands in for the handle until the claim has a volume.
  const kube::VolumeClaim* claim = nullptr;

  auto operator<=>(const Attached&) const = default;
};

/// By NodeId.
struct NodeStorage {
  explicit NodeStorage(const Catalog& catalog) : drivers(catalog.node_count()), attachments(catalog.node_count()) {
    const kube::Inventory& inventory = catalog.inventory();
    for (const kube::CsiNode& csi_node : inventory.csi_nodes) {
      const NodeId node = catalog.find_node(csi_node.meta.name);
      if (node != no_node && !csi_node.limits.empty()) drivers[node] = &csi_node;
    }
    for (const kube::VolumeAttachment& attachment : inventory.attachments) {
      const NodeId node = catalog.find_node(attachment.node_name);
      const kube::PersistentVolume* volume = inventory.volumes.find(attachment.volume_name);
      if (node == no_node || volume == nullptr || volume->csi_driver.empty()) continue;
      attachments[node].push_back({attachment.attacher, volume->csi_handle});
    }
  }

  std::vector<const kube::CsiNode*> drivers;  // null for a node without limits
  std::vector<std::vector<Attached>> attachments;
};

class NodeVolumeLimits : public Plugin {
 public:
  explicit NodeVolumeLimits(Handle& handle)
      : world_(handle.world()),
        cluster_(handle.cluster()),
        catalog_(handle.catalog()),
        binder_(handle.world().shared<VolumeBinder>()) {}

  Status pre_filter(Attempt& attempt) override {
    const auto may_count = [](const kube::Volume& volume) { return !volume.disk || !volume.disk->driver.empty(); };
    return std::ranges::any_of(attempt.spec().volumes, may_count) ? Status() : Status::skip();
  }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    const std::vector<kube::Volume>& volumes = attempt.spec().volumes;
    for (std::size_t at = 0; at < volumes.size(); ++at) {
      if (volumes[at].disk || binder_.claims_of(attempt.id)[at] != nullptr) continue;
      const std::string name = volumes[at].claim_in(attempt.pod.meta.name);
      const std::string missing =
          fmt::format("looking up PVC {}/{}: persistentvolumeclaim \"{}\" not found", attempt.pod.meta.ns, name, name);
      batch.reject_all(Code::unresolvable, world_.keep(missing));
      return;
    }
    const auto& storage = catalog_.derived<NodeStorage>();
    batch.reject_if(Code::unschedulable, "node(s) exceed max volume count", [&](NodeId node) {
      return storage.drivers[node] != nullptr &&
             exceeds(attempt.id, node, *storage.drivers[node], storage.attachments[node]);
    });
  }

 private:
  bool exceeds(PodId pod, NodeId node, const kube::CsiNode& drivers, const std::vector<Attached>& attachments) {
    wanted_.clear();
    add_volumes(pod, drivers, wanted_);
    if (wanted_.empty()) return false;
    held_.clear();
    for (const PodId other : cluster_.pods_on(node)) add_volumes(other, drivers, held_);
    // A volume that only an attachment holds counts twice if the pod wants it, as it does upstream.
    std::erase_if(wanted_, [&](const Attached& volume) { return std::ranges::count(held_, volume) > 0; });
    held_.insert(held_.end(), attachments.begin(), attachments.end());
    for (std::vector<Attached>* volumes : {&wanted_, &held_}) {
      std::ranges::sort(*volumes);
      volumes->erase(std::unique(volumes->begin(), volumes->end()), volumes->end());
    }
    return std::ranges::any_of(drivers.limits, [&](const auto& limit) {
      const auto added = std::ranges::count(wanted_, limit.first, &Attached::driver);
      return added > 0 && added + std::ranges::count(held_, limit.first, &Attached::driver) > limit.second;
    });
  }

  void add_volumes(PodId pod, const kube::CsiNode& drivers, std::vector<Attached>& attached) {
    const std::vector<kube::Volume>& volumes = catalog_.class_of(pod).spec->volumes;
    if (volumes.empty()) return;
    const std::vector<const kube::VolumeClaim*>& claims = binder_.claims_of(pod);
    for (std::size_t at = 0; at < volumes.size(); ++at) {
      Attached volume;
      if (volumes[at].disk) {
        volume = of_disk(*volumes[at].disk, drivers);
      } else if (claims[at] != nullptr) {
        volume = of_claim(*claims[at], drivers);
      }
      if (!volume.driver.empty()) attached.push_back(volume);
    }
  }

  static Attached of_disk(const kube::InTreeDisk& disk, const kube::CsiNode& drivers) {
    return drivers.has_migrated(disk.plugin) ? Attached{disk.driver, disk.id} : Attached();
  }

  Attached of_claim(const kube::VolumeClaim& claim, const kube::CsiNode& drivers) const {
    if (const kube::PersistentVolume* volume = catalog_.inventory().volumes.find(binder_.volume_name(claim))) {
      return volume->disk ? of_disk(*volume->disk, drivers) : Attached{volume->csi_driver, volume->csi_handle};
    }
    const kube::StorageClass* storage = catalog_.inventory().storage_classes.find(claim.class_name());
    if (storage == nullptr) return {};
    const std::string_view migrated = kube::InTreeDisk::driver_of(storage->provisioner);
    if (migrated.empty()) return {storage->provisioner, {}, &claim};
    return drivers.has_migrated(storage->provisioner) ? Attached{migrated, {}, &claim} : Attached();
  }

  World& world_;
  const Cluster& cluster_;
  const Catalog& catalog_;
  VolumeBinder& binder_;
  std::vector<Attached> wanted_, held_;
};

}  // namespace

PluginKind node_volume_limits_plugin() {
  return {"NodeVolumeLimits", {Point::pre_filter, Point::filter}, without_args<NodeVolumeLimits>};
}

}  // namespace koord::sim
