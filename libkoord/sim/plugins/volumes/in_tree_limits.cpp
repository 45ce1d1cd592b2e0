// EBSLimits, GCEPDLimits, AzureDiskLimits and CinderLimits. They follow
// pkg/scheduler/framework/plugins/nodevolumelimits/non_csi.go, with the defaults of pkg/volume/util/attach_limit.go.
#include "sim/framework/handle.hpp"
#include "sim/plugins/volumes/volume_binder.hpp"

namespace koord::sim {
namespace {

struct LimitedDisk {
  std::string_view plugin;
  /// The limit's name among a node's resources.
  std::string_view resource;
  std::int64_t default_limit;
};

constexpr std::string_view ebs_plugin = "kubernetes.io/aws-ebs";

/// Upstream's pattern is ^[cmr]5.*|t3|z1d.
bool is_nitro_instance(const kube::Labels& labels) {
  const std::string* stable = labels.find("node.kubernetes.io/instance-type");
  const std::string_view type = stable != nullptr ? *stable : labels["beta.kubernetes.io/instance-type"];
  return type.starts_with("c5") || type.starts_with("m5") || type.starts_with("r5") ||
         type.find("t3") != std::string_view::npos || type.find("z1d") != std::string_view::npos;
}

class InTreeLimits : public Plugin {
 public:
  InTreeLimits(Handle& handle, LimitedDisk disk)
      : world_(handle.world()), catalog_(handle.catalog()), binder_(world_.shared<VolumeBinder>()), disk_(disk) {}

  Status pre_filter(Attempt& attempt) override {
    const auto may_count = [&](const kube::Volume& volume) { return !volume.disk || is_limited(volume.disk); };
    return std::ranges::any_of(attempt.spec().volumes, may_count) ? Status() : Status::skip();
  }

  bool describe_filter(Attempt& attempt, FilterBasis&) override {
    Disks wanted;
    add_disks(attempt.id, wanted);
    return wanted.empty();
  }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    if (const std::string error = binder_.missing_claim_error(attempt.id); !error.empty()) {
      batch.reject_all(Code::unresolvable, world_.keep(error));
      return;
    }
    Disks wanted;
    add_disks(attempt.id, wanted);
    if (wanted.empty()) return;
    batch.reject_if(Code::unschedulable, "node(s) exceed max volume count", [&](NodeId node) {
      const kube::CsiNode* csi_node = catalog_.inventory().csi_nodes.find(catalog_.node_name(node));
      if (csi_node != nullptr && csi_node->has_migrated(disk_.plugin)) return false;
      Disks all = wanted;
      for (const PodId other : world_.cluster().pods_on(node)) add_disks(other, all);
      return std::ssize(all) > limit_of(catalog_.node(node));
    });
  }

 private:
  /// Each is a disk's id, or else the claim that is to get one.
  using Disks = std::set<std::pair<std::string_view, const kube::VolumeClaim*>>;

  bool is_limited(const std::optional<kube::InTreeDisk>& disk) const { return disk && disk->plugin == disk_.plugin; }

  void add_disks(PodId pod, Disks& disks) {
    const std::vector<kube::Volume>& volumes = catalog_.class_of(pod).spec->volumes;
    for (std::size_t at = 0; at < volumes.size(); ++at) {
      if (is_limited(volumes[at].disk)) disks.emplace(volumes[at].disk->id, nullptr);
      const kube::VolumeClaim* claim = binder_.claims_of(pod)[at];
      if (claim == nullptr) continue;
      if (const kube::PersistentVolume* volume = catalog_.inventory().volumes.find(binder_.volume_name(*claim))) {
        if (is_limited(volume->disk)) disks.emplace(volume->disk->id, nullptr);
        continue;
      }
      const kube::StorageClass* storage = catalog_.inventory().storage_classes.find(claim->class_name());
      if (storage != nullptr && storage->provisioner == disk_.plugin) disks.emplace("", claim);
    }
  }

  std::int64_t limit_of(const kube::Node& node) const {
    constexpr std::int64_t limit_on_nitro = 25;
    if (const Quantity* limit = node.allocatable.find(disk_.resource)) return limit->units();
    return disk_.plugin == ebs_plugin && is_nitro_instance(node.meta.labels) ? limit_on_nitro : disk_.default_limit;
  }

  World& world_;
  const Catalog& catalog_;
  VolumeBinder& binder_;
  LimitedDisk disk_;
};

PluginKind in_tree_limits_plugin(std::string name, LimitedDisk disk) {
  return {std::move(name), {Point::pre_filter, Point::filter}, [disk](const doc::Field&, kube::Notes&) {
            return with_args<InTreeLimits>(disk);
          }};
}

}  // namespace

PluginKind ebs_limits_plugin() {
  return in_tree_limits_plugin("EBSLimits", {ebs_plugin, "attachable-volumes-aws-ebs", 39});
}

PluginKind gce_pd_limits_plugin() {
  return in_tree_limits_plugin("GCEPDLimits", {"kubernetes.io/gce-pd", "attachable-volumes-gce-pd", 16});
}

PluginKind azure_disk_limits_plugin() {
  return in_tree_limits_plugin("AzureDiskLimits", {"kubernetes.io/azure-disk", "attachable-volumes-azure-disk", 16});
}

PluginKind cinder_limits_plugin() {
  return in_tree_limits_plugin("CinderLimits", {"kubernetes.io/cinder", "attachable-volumes-cinder", 256});
}

}  // namespace koord::sim
