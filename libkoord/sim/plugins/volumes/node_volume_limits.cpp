// Follows pkg/scheduler/framework/plugins/nodevolumelimits/csi.go.
#include <fmt/core.h>
#include <sha1.h>
#include "base/sorted.hpp"
#include "kube/release/behaviour.hpp"
#include "sim/framework/kept_answers.hpp"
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
  std::uint64_t hash() const { return Hash().add(handle).add(reinterpret_cast<std::uintptr_t>(claim)).value(); }
};

/// One of a pod's volumes.
struct Attachable {
  Attached volume;
  /// For an in-tree one: it counts only on the nodes where this plugin has moved to the driver.
  std::string_view in_tree_plugin;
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
        answers_(handle, cluster_.changed_nodes()),
        reads_allocatable_(catalog_.release().has(kube::Behaviour::attach_limit_in_allocatable)),
        requires_drivers_(
            catalog_.release().has(kube::Behaviour::csi_driver_required) &&
            std::ranges::any_of(catalog_.inventory().csi_drivers, &kube::CsiDriver::is_required_on_node)) {}

  Status pre_filter(Attempt& attempt) override {
    const auto may_count = [](const kube::Volume& volume) { return !volume.disk || !volume.disk->driver.empty(); };
    if (std::ranges::none_of(attempt.spec().volumes, may_count)) return Status::skip();
    // Which volumes they are matters only on a node that holds one of them.
    std::vector<Attached> own;
    Request request;
    for_each_volume(attempt.id, [&](const Attachable& one) {
      request.add(one.volume.driver).add(one.in_tree_plugin).add(std::ranges::find(own, one.volume) - own.begin());
      own.push_back(one.volume);
    });
    answers_.ask(request);
    for (const Attached& volume : own) {
      for (const NodeId node : holders_of(volume)) answers_.forget(node);
    }
    return {};
  }

  /// Where it passes, it also does with fewer pods, unless one of those shares a volume with this one.
  bool describe_filter(Attempt& attempt, FilterBasis& basis) override {
    std::vector<NodeBatch::Lane> lanes = NodeBatch::lanes_of(cluster_.nodes());
    Rejections rejections;
    NodeBatch batch(lanes, rejections);
    filter(attempt, batch);
    for (const Rejection& rejection : rejections) basis.other_nodes.word(rejection.word) |= rejection.bits;
    for_each_volume(attempt.id, [&](const Attachable& one) {
      for (const NodeId node : holders_of(one.volume)) basis.other_nodes.set(node);
    });
    return true;
  }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    if (const std::string error = binder_.missing_claim_error(attempt.id); !error.empty()) {
      batch.reject_all(Code::unresolvable, world_.keep(error));
      return;
    }
    const auto& storage = catalog_.derived<NodeStorage>();
    answers_.filter(batch, [&](NodeId node, auto refuse) {
      const kube::CsiNode& drivers = *storage.csi_nodes[node];
      const std::string_view missing = requires_drivers_ ? missing_driver(attempt.id, drivers) : "";
      if (!missing.empty()) {
        refuse(Code::unschedulable, world_.keep(fmt::format("{} CSI driver is not installed on the node", missing)));
      } else if (may_have_limits(node, drivers) && exceeds(attempt.id, node, drivers, storage.attachments[node])) {
        refuse(Code::unschedulable, "node(s) exceed max volume count");
      }
    });
  }

 private:
  std::span<const NodeId> holders_of(const Attached& volume) const {
    const auto found = holders_.find(volume.hash());
    return found != holders_.end() ? found->second : std::span<const NodeId>();
  }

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
    std::erase_if(wanted_, [&](const Attached& volume) { return !limit_of(volume.driver, node, drivers); });
    if (wanted_.empty()) return false;
    held_.clear();
    for (const PodId other : cluster_.pods_on(node)) add_volumes(other, drivers, held_);
    for (const Attached& volume : held_) {
      if (std::ranges::count(wanted_, volume.driver, &Attached::driver) == 0) continue;
      std::vector<NodeId>& nodes = holders_[volume.hash()];
      if (std::ranges::find(nodes, node) == nodes.end()) nodes.push_back(node);
    }
    // A volume that only an attachment holds counts twice if the pod wants it, as it does upstream.
    const auto is_held = [&](const Attached& volume) { return std::ranges::count(held_, volume) > 0; };
    if (std::erase_if(wanted_, is_held) > 0) answers_.do_not_keep();
    held_.insert(held_.end(), attachments.begin(), attachments.end());
    sort_without_repeats(wanted_);
    sort_without_repeats(held_);
    return std::ranges::any_of(wanted_, [&](const Attached& volume) {
      return std::ranges::count(wanted_, volume.driver, &Attached::driver) +
                 std::ranges::count(held_, volume.driver, &Attached::driver) >
             limit_of(volume.driver, node, drivers);
    });
  }

  void add_volumes(PodId pod, const kube::CsiNode& drivers, std::vector<Attached>& attached) {
    for_each_volume(pod, [&](const Attachable& one) {
      if (one.in_tree_plugin.empty() || drivers.has_migrated(one.in_tree_plugin)) attached.push_back(one.volume);
    });
  }

  template <typename Visit>
  void for_each_volume(PodId pod, Visit visit) {
    const std::vector<kube::Volume>& volumes = catalog_.class_of(pod).spec->volumes;
    if (volumes.empty()) return;
    const std::vector<const kube::VolumeClaim*>& claims = binder_.claims_of(pod);
    for (std::size_t at = 0; at < volumes.size(); ++at) {
      Attachable one;
      if (volumes[at].disk) {
        one = of_disk(*volumes[at].disk);
      } else if (claims[at] != nullptr) {
        one = of_claim(*claims[at]);
      }
      if (!one.volume.driver.empty()) visit(one);
    }
  }

  static Attachable of_disk(const kube::InTreeDisk& disk) { return {{disk.driver, disk.id}, disk.plugin}; }

  Attachable of_claim(const kube::VolumeClaim& claim) const {
    if (const kube::PersistentVolume* volume = catalog_.inventory().volumes.find(binder_.volume_name(claim))) {
      return volume->disk ? of_disk(*volume->disk) : Attachable{{volume->csi_driver, volume->csi_handle}};
    }
    const kube::StorageClass* storage = catalog_.inventory().storage_classes.find(claim.class_name());
    if (storage == nullptr) return {};
    const std::string_view migrated = kube::InTreeDisk::driver_of(storage->provisioner);
    if (migrated.empty()) return {{storage->provisioner, {}, &claim}};
    return {{migrated, {}, &claim}, storage->provisioner};
  }

  World& world_;
  const Cluster& cluster_;
  const Catalog& catalog_;
  VolumeBinder& binder_;
  KeptAnswers answers_;
  /// By a volume's hash: the nodes that have been seen to hold it.
  std::unordered_map<std::uint64_t, std::vector<NodeId>> holders_;
  bool reads_allocatable_, requires_drivers_;
  std::vector<Attached> wanted_, held_;
};

}  // namespace

PluginKind node_volume_limits_plugin() {
  return {"NodeVolumeLimits", {Point::pre_filter, Point::filter}, without_args<NodeVolumeLimits>};
}

}  // namespace koord::sim
