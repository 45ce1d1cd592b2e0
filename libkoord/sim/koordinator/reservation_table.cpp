// Follows Koordinator's pkg/scheduler/frameworkext/reservation_info.go.
#include "sim/koordinator/reservation_table.hpp"

#include "base/sorted.hpp"

namespace koord::sim {
namespace {

// No label has one of these keys.
constexpr std::string_view pod_name_tag = " name", pod_uid_tag = " uid", controller_tag = " controller", any_pod_tag;

std::vector<ReservationTable::Part> parts_of(const koordinator::ReservationSpec& spec, const PodClass& reserve_pod,
                                             const Catalog& catalog) {
  const auto is_listed = [&](Amount amount) {
    return std::ranges::count(spec.restricted_resources, catalog.allocatable(amount.resource).name) > 0;
  };
  const bool counts_all = std::ranges::none_of(reserve_pod.wants, is_listed);
  std::vector<ReservationTable::Part> parts;
  for (const Amount amount : reserve_pod.holds) {
    const std::string& name = catalog.allocatable(amount.resource).name;
    // A column for scores goes with the resource of its name.
    const ResourceId named = catalog.find_resource(name).value_or(amount.resource);
    const bool is_reserved = named != resource::pods && amount_of(reserve_pod.wants, named) > 0;
    const std::int64_t withheld = spec.withheld.contains(name) ? spec.withheld.at(name) : 0;
    parts.push_back({.resource = amount.resource,
                     .held = amount.value,
                     .usable = amount.value - withheld,
                     .is_counted = is_reserved && (counts_all || is_listed(amount)),
                     .is_requested = is_reserved && named == amount.resource});
  }
  return parts;
}

}  // namespace

ReservationTable::ReservationTable(const Catalog& catalog) : inventory_(catalog.inventory()) {
  for (const kube::CustomObject& object : inventory_.custom_of("Reservation")) {
    const PodId pod =
        catalog.find_pod(koordinator::reserve_pod_namespace(object), koordinator::reserve_pod_name(object.meta.name));
    if (pod == no_pod) continue;
    const doc::Field status = object.meta.document.root()["status"];
    Entry& entry =
        entries_.emplace_back(Entry{koordinator::ReservationSpec::decode(object.meta, inventory_.newest_timestamp)});
    entry.pod = pod;
    entry.parts = parts_of(entry, catalog.class_of(pod), catalog);
    entry.phase = koordinator::phase_of(object);
    entry.node = catalog.find_node(status["nodeName"].string(""));
    entry.has_had_a_pod = !status["currentOwners"].items().empty();
  }
  std::ranges::sort(entries_, {}, [](const Entry& entry) -> const std::string& { return entry.meta->name; });
  for (ReservationId id = 0; id < entries_.size(); ++id) {
    by_reserve_pod_[entries_[id].pod] = id;
    for (const koordinator::ReservationOwner& owner : entries_[id].owners) add_to_index(id, owner);
  }
}

void ReservationTable::add_to_index(ReservationId id, const koordinator::ReservationOwner& owner) {
  const auto listing = std::ranges::find(owner.labels, kube::Requirement::Operator::in, &kube::Requirement::op);
  if (!owner.object.name.empty()) {
    by_key_[{pod_name_tag, owner.object.name}].push_back(id);
  } else if (!owner.object.uid.empty()) {
    by_key_[{pod_uid_tag, owner.object.uid}].push_back(id);
  } else if (owner.controller && !owner.controller->name.empty()) {
    by_key_[{controller_tag, owner.controller->name}].push_back(id);
  } else if (listing != owner.labels.end()) {
    for (const std::string& value : listing->values) by_key_[{listing->key, value}].push_back(id);
  } else {
    by_key_[{any_pod_tag, ""}].push_back(id);
  }
}

ReservationId ReservationTable::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(entries_, name, {},
                                              [](const Entry& entry) { return std::string_view(entry.meta->name); });
  return found != entries_.end() && found->meta->name == name ? found - entries_.begin() : no_reservation;
}

ReservationId ReservationTable::of_reserve_pod(PodId pod) const {
  const auto found = by_reserve_pod_.find(pod);
  return found != by_reserve_pod_.end() ? found->second : no_reservation;
}

bool ReservationTable::singles_out(const kube::Meta& pod) const {
  return by_key_.contains({pod_name_tag, pod.name}) || by_key_.contains({pod_uid_tag, pod.uid});
}

std::vector<ReservationId> ReservationTable::owned_by(const kube::Meta& pod) const {
  std::vector<Key> keys{
      {pod_name_tag, pod.name}, {pod_uid_tag, pod.uid}, {controller_tag, pod.controller.name}, {any_pod_tag, ""}};
  for (const auto& [key, value] : pod.labels) keys.emplace_back(key, value);
  std::vector<ReservationId> owned;
  for (const Key& key : keys) {
    if (const auto found = by_key_.find(key); found != by_key_.end())
      owned.insert(owned.end(), found->second.begin(), found->second.end());
  }
  sort_without_repeats(owned);
  std::erase_if(owned, [&](ReservationId id) {
    return std::ranges::none_of(entries_[id].owners, [&](const auto& owner) { return owner.matches(pod, inventory_); });
  });
  return owned;
}

}  // namespace koord::sim
