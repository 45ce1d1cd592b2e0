// Follows pkg/scheduler/framework/plugins/volumezone/volume_zone.go.
#include <fmt/core.h>
#include "base/text.hpp"
#include "sim/framework/kept_answers.hpp"
#include "sim/plugins/volumes/volume_binder.hpp"

namespace koord::sim {
namespace {

struct ZoneKey {
  std::string_view key, newer;
};
constexpr ZoneKey zone_keys[] = {{kube::beta_zone_label, kube::zone_label},
                                 {kube::beta_region_label, kube::region_label},
                                 {kube::zone_label, kube::zone_label},
                                 {kube::region_label, kube::region_label}};

class VolumeZone : public Plugin {
 public:
  explicit VolumeZone(Handle& handle)
      : catalog_(handle.catalog()), binder_(handle.world().shared<VolumeBinder>()), answers_(handle, no_changes_) {}

  Status pre_filter(Attempt& attempt) override {
    zones_.clear();
    const std::vector<kube::Volume>& volumes = attempt.spec().volumes;
    for (std::size_t at = 0; at < volumes.size(); ++at) {
      if (volumes[at].claim.empty()) continue;
      std::string fault = add_zones(volumes[at].claim, binder_.claims_of(attempt.id)[at]);
      if (!fault.empty()) return Status::unresolvable(std::move(fault));
    }
    if (zones_.empty()) return Status::skip();
    Request request;
    for (const auto& [zone, values] : zones_) request.add(zone.key).add(join(values, "__"));
    answers_.ask(request);
    return {};
  }

  bool describe_filter(Attempt&, FilterBasis&) override { return true; }

  void filter(Attempt&, NodeBatch& batch) override {
    answers_.filter(batch, [&](NodeId node, auto refuse) {
      if (is_in_another_zone(catalog_.node(node).meta.labels))
        refuse(Code::unresolvable, "node(s) had no available volume zone");
    });
  }

 private:
  bool is_in_another_zone(const kube::Labels& labels) const {
    if (std::ranges::none_of(zone_keys, [&](ZoneKey zone) { return labels.find(zone.key) != nullptr; })) return false;
    return std::ranges::any_of(zones_, [&](const auto& zone) {
      const std::string* value = labels.find(zone.first.key);
      if (value == nullptr) value = labels.find(zone.first.newer);
      return value == nullptr || std::ranges::count(zone.second, *value) == 0;
    });
  }

  /// Returns why the claim's zones cannot be known, or nothing.
  std::string add_zones(const std::string& name, const kube::VolumeClaim* claim) {
    if (claim == nullptr) return fmt::format("persistentvolumeclaim \"{}\" not found", name);
    const std::string_view volume_name = binder_.volume_name(*claim);
    if (volume_name.empty()) {
      if (claim->class_name().empty()) return "PersistentVolumeClaim had no pv name and storageClass name";
      const kube::StorageClass* storage = catalog_.inventory().storage_classes.find(claim->class_name());
      if (storage == nullptr) return fmt::format("storageclass.storage.k8s.io \"{}\" not found", claim->class_name());
      return storage->waits_for_consumer ? "" : "PersistentVolume had no name";
    }
    const kube::PersistentVolume* volume = catalog_.inventory().volumes.find(volume_name);
    if (volume == nullptr) return fmt::format("persistentvolume \"{}\" not found", volume_name);
    for (const ZoneKey zone : zone_keys) {
      std::vector<std::string_view> values = split(volume->meta.labels[zone.key], "__");
      // Upstream passes over a label that it cannot take apart.
      if (!values.empty() && std::ranges::count(values, "") == 0) zones_.emplace_back(zone, std::move(values));
    }
    return {};
  }

  const Catalog& catalog_;
  VolumeBinder& binder_;
  const ChangeLog no_changes_;
  KeptAnswers answers_;
  std::vector<std::pair<ZoneKey, std::vector<std::string_view>>> zones_;
};

}  // namespace

PluginKind volume_zone_plugin() { return {"VolumeZone", {Point::pre_filter, Point::filter}, without_args<VolumeZone>}; }

}  // namespace koord::sim
