// Follows pkg/scheduler/framework/plugins/nodevolumelimits/csi.go.
#include <fmt/core.h>
#include <sha1.h>
#include "kube/release/behaviour.hpp"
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

/// The name of a driver's limit among a node's resources. Follows GetCSIAttachLimitKey in
/// pkg/volume/util/attach_limit.go.
std::string attach_limit_resource(std::string_view driver) {
  constexpr std::string_view prefix = "attachable-volumes-csi-";
  constexpr std::size_t too_long = 63, kept_of_name = 23, kept_of_hash = 16;
  if (prefix.size() + driver.size() < too_long) return fmt::format("{}{}", prefix, driver);
  char hex[SHA1_DIGEST_STRING_LENGTH];
  const std::string_view hash = SHA1Data(reinterpret_cast<const std::uint8_t*>(driver.data()), driver.size(), hex);
  return fmt::format("{}{}{}", prefix, driver.substr(0, kept_of_name), hash.substr(0, kept_of_hash));
}

/// By NodeId.
struct NodeStorage {
  explicit NodeStorage(const Catalog& catalog) : csi_nodes(catalog.node_count()), attachments(catalog.node_count()) {
    static const kube::CsiNode without_drivers;
    const kube::Inventory& inventory = catalog.inventory();
    for (NodeId node = 0; node < catalog.node_count(); ++node) {
      const kube::CsiNode* csi_node = inventory.csi_nodes.find(catalog.node_name(node));
      csi_nodes[node] = csi_node != nullptr ? csi_node : &without_drivers;
    }
    if (!catalog.release().has(kube::Behaviour::attachments_count)) return;
    for (const kube::VolumeAttachment& attachment : inventory.attachments) {
      const NodeId node = catalog.find_node(attachment.node_name);
      const kube::PersistentVolume* volume = inventory.volumes.find(attachment.volume_name);
      if (node == no_node || volume == nullptr || volume->csi_driver.empty()) continue;
      attachments[node].push_back({attachment.attacher, volume->csi_handle});
    }
  }

  std::vector<const kube::CsiNode*> csi_nodes;
  std::vector<std::vector<Attached>> attachments;
};

class NodeVolumeLimits : public Plugin {
 public:
  explicit NodeVolumeLimits(Handle& handle)
      : world_(handle.world()),
        cluster_(handle.cluster()),
        catalog_(handle.catalog()),
        binder_(handle.world().shared<VolumeBinder>()),
        reads_allocatable_(catalog_.release().has(kube::Behaviour::attach_limit_in_allocatable)),
        requires_drivers_(
            catalog_.release().has(kube::Behaviour::csi_driver_required) &&
            std::ranges::any_of(catalog_.inventory().csi_drivers, &kube::CsiDriver::is_required_on_node)) {}

  Status pre_filter(Attempt& attempt) override {
    const auto may_count = [](const kube::Volume& volume) { return !volume.disk || !volume.disk->driver.empty(); };
    return std::ranges::any_of(attempt.spec().volumes, may_count) ? Status() : Status::skip();
  }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    if (const std::string error = binder_.missing_claim_error(attempt.id); !error.empty()) {
      batch.reject_all(Code::unresolvable, world_.keep(error));
      return;
    }
    const auto& storage = catalog_.derived<NodeStorage>();
    if (requires_drivers_) {
      batch.for_each([&](NodeId node, auto refuse) {
        const std::string_view driver = missing_driver(attempt.id, *storage.csi_nodes[node]);
        if (driver.empty()) return;
        refuse(Code::unschedulable, world_.keep(fmt::format("{} CSI driver is not installed on the node", driver)));
      });
    }
    batch.reject_if(Code::unschedulable, "node(s) exceed max volume count", [&](NodeId node) {
      const kube::CsiNode& drivers = *storage.csi_nodes[node];
      return may_have_limits(node, drivers) && exceeds(attempt.id, node, drivers, storage.attachments[node]);
    });
  }

 private:
  /// A driver that one of the pod's volumes must have on its node, and that this one lacks. Or empty.
  std::string_view missing_driver(PodId pod, const kube::CsiNode& drivers) {
    wanted_.clear();
    add_volumes(pod, drivers, wanted_);
    for (const Attached& volume : wanted_) {
      const kube::CsiDriver* driver = catalog_.inventory().csi_drivers.find(volume.driver);
      if (driver != nullptr && driver->is_required_on_node && !drivers.topology_keys.contains(volume.driver)) {
        return volume.driver;
      }
    }
    return {};
  }

  bool may_have_limits(NodeId node, const kube::CsiNode& drivers) const {
    const auto is_limit = [](const auto& resource) { return resource.first.starts_with("attachable-volumes-csi-"); };
    return !drivers.limits.empty() ||
           (reads_allocatable_ && std::ranges::any_of(catalog_.node(node).allocatable, is_limit));
  }

  std::optional<std::int64_t> limit_of(std::string_view driver, NodeId node, const kube::CsiNode& drivers) const {
    for (const auto& [name, limit] : drivers.limits) {
      if (name == driver) return limit;
    }
    if (!reads_allocatable_) return std::nullopt;
    const Quantity* limit = catalog_.node(node).allocatable.find(attach_limit_resource(driver));
    return limit != nullptr ? std::optional(limit->units()) : std::nullopt;
  }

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
    return std::ranges::any_of(wanted_, [&](const Attached& volume) {
      const std::optional<std::int64_t> limit = limit_of(volume.driver, node, drivers);
      return limit && std::ranges::count(wanted_, volume.driver, &Attached::driver) +
                              std::ranges::count(held_, volume.driver, &Attached::driver) >
                          *limit;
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
  bool reads_allocatable_, requires_drivers_;
  std::vector<Attached> wanted_, held_;
};

}  // namespace

PluginKind node_volume_limits_plugin() {
  return {"NodeVolumeLimits", {Point::pre_filter, Point::filter}, without_args<NodeVolumeLimits>};
}

}  // namespace koord::sim
