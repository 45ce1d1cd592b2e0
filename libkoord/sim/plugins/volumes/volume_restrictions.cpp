// Follows pkg/scheduler/framework/plugins/volumerestrictions/volume_restrictions.go.
#include <fmt/core.h>
#include "kube/release/behaviour.hpp"
#include "sim/framework/handle.hpp"
#include "sim/plugins/volumes/volume_binder.hpp"

namespace koord::sim {
namespace {

bool is_exclusive(const kube::Volume& volume) {
  if (!volume.disk) return false;
  const std::string_view source = volume.disk->source;
  return source == "gcePersistentDisk" || source == "awsElasticBlockStore" || source == "rbd" || source == "iscsi";
}

bool conflict(const kube::InTreeDisk& left, const kube::InTreeDisk& right) {
  if (left.source != right.source || left.id != right.id) return false;
  if (left.source == "rbd" && std::ranges::find_first_of(left.monitors, right.monitors) == left.monitors.end())
    return false;
  return left.source == "awsElasticBlockStore" || !left.read_only || !right.read_only;
}

/// The pods that name each claim.
struct ClaimUsers {
  explicit ClaimUsers(const Catalog& catalog) {
    for (const PodClass& pod_class : catalog.classes()) {
      for (const kube::Volume& volume : pod_class.spec->volumes) {
        if (!volume.claim.empty()) classes.emplace(pod_class.meta->ns + "/" + volume.claim, &pod_class);
      }
    }
  }
  std::unordered_multimap<std::string, const PodClass*> classes;
};

class VolumeRestrictions : public Plugin {
 public:
  explicit VolumeRestrictions(Handle& handle)
      : cluster_(handle.cluster()), catalog_(handle.catalog()), binder_(handle.world().shared<VolumeBinder>()) {}

  Status pre_filter(Attempt& attempt) override {
    const std::vector<kube::Volume>& volumes = attempt.spec().volumes;
    sole_use_claims_.clear();
    clashes_ = 0;
    for (std::size_t at = 0; at < volumes.size(); ++at) {
      if (volumes[at].claim.empty()) continue;
      const kube::VolumeClaim* claim = binder_.claims_of(attempt.id)[at];
      if (claim == nullptr) {
        return Status::unresolvable(fmt::format("persistentvolumeclaim \"{}\" not found", volumes[at].claim));
      }
      if ((claim->spec.access_modes & kube::read_write_once_pod) == 0) continue;
      if (sole_use_claims_.insert(claim->meta.name).second) clashes_ += is_in_use(*claim);
    }
    return clashes_ > 0 || std::ranges::any_of(volumes, is_exclusive) ? Status() : Status::skip();
  }

  void add_pod(Attempt&, PodId other, NodeId) override { clashes_ += clashes_with(other); }
  void remove_pod(Attempt&, PodId other, NodeId) override { clashes_ -= clashes_with(other); }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    for (const kube::Volume& own : attempt.spec().volumes) {
      if (!is_exclusive(own)) continue;
      const auto has_it = [&](PodId other) {
        return std::ranges::any_of(catalog_.class_of(other).spec->volumes, [&](const kube::Volume& volume) {
          return volume.disk && conflict(*own.disk, *volume.disk);
        });
      };
      batch.reject_if(Code::unschedulable, "node(s) had no available disk",
                      [&](NodeId node) { return std::ranges::any_of(cluster_.pods_on(node), has_it); });
    }
    if (clashes_ <= 0) return;
    const std::string_view reason =
        catalog_.release().has(kube::Behaviour::volume_in_use_old_message)
            ? "node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode"
            : "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by "
              "another pod";
    batch.reject_all(Code::unschedulable, reason);
  }

 private:
  /// Like upstream's AddPod, it goes by the claim's name alone, whatever the other pod's namespace.
  int clashes_with(PodId other) const {
    const auto clashes = [&](const kube::Volume& volume) { return sole_use_claims_.contains(volume.claim); };
    return static_cast<int>(std::ranges::count_if(catalog_.class_of(other).spec->volumes, clashes));
  }

  bool is_in_use(const kube::VolumeClaim& claim) const {
    for (auto [at, end] = catalog_.derived<ClaimUsers>().classes.equal_range(claim.meta.key()); at != end; ++at) {
      if (std::ranges::any_of(at->second->pods, [&](PodId pod) { return cluster_.node_of(pod) != no_node; }))
        return true;
    }
    return false;
  }

  const Cluster& cluster_;
  const Catalog& catalog_;
  VolumeBinder& binder_;
  std::set<std::string_view> sole_use_claims_;
  int clashes_ = 0;
};

}  // namespace

PluginKind volume_restrictions_plugin() {
  return {"VolumeRestrictions",
          {Point::pre_filter, Point::filter},
          without_args<VolumeRestrictions>,
          "cannot read \"PreFilterVolumeRestrictions\" from cycleState"};
}

}  // namespace koord::sim
