#include "sim/scenario/contested_devices.hpp"

#include "sim/plugins/devices/served_resources.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

bool is_simple_device(const DeviceTable::Entry& entry) {
  return entry.node_of_pool != no_node && entry.taints.empty() && entry.counters.empty() &&
         !entry.device->allows_multiple_allocations && entry.device->unmodelled.empty();
}

/// By a claim, or as an extended resource.
bool wants_devices(PodId pod, const Catalog& catalog) {
  const PodClass& pod_class = catalog.class_of(pod);
  const auto is_served = [&](Amount amount) {
    return catalog.derived<ServedResources>().class_of(amount.resource) != nullptr;
  };
  return !pod_class.spec->resource_claims.empty() || std::ranges::any_of(pod_class.wants, is_served);
}

using AttributeValues = std::vector<kube::Device::AttributeValue>;

/// Nothing if the device lacks one.
std::optional<AttributeValues> attribute_values(const kube::Device& device, const std::set<std::string>& names) {
  AttributeValues values;
  for (const std::string& name : names) {
    const kube::Device::AttributeValue* value = device.find_attribute(name);
    if (value == nullptr) return std::nullopt;
    values.push_back(*value);
  }
  return values;
}

}  // namespace

bool ContestedDevices::are_wanted(const Engine& engine, std::span<const PodId> pods) {
  return engine.scheduler().world().shared_if_made<DeviceManager>() != nullptr &&
         std::ranges::any_of(pods, [&](PodId pod) { return wants_devices(pod, engine.catalog()); });
}

ContestedDevices::ContestedDevices(Engine& engine, const Cluster& start, std::span<const PodId> pods)
    : catalog_(engine.catalog()),
      cluster_(engine.cluster()),
      manager_(engine.scheduler().world().shared<DeviceManager>()),
      table_(manager_.table()),
      notes_(engine.scheduler().world().notes().with_same_acceptance()),
      contested_(table_.size()) {
  for (NodeId node = 0; node < catalog_.node_count(); ++node) {
    const std::vector<DeviceId>& devices = table_.reach_of(node).devices;
    most_on_a_node_ = std::max<std::int64_t>(most_on_a_node_, std::ssize(devices));
    if (std::ranges::any_of(devices, [&](DeviceId id) { return table_[id].node_of_pool == no_node; }))
      are_all_on_one_node_ = false;
  }
  for (const PodId pod : pods) add_taker(pod);
  add_departed_takers(start, pods);
  find_contested_devices(start, pods);
}

std::vector<const kube::ResourceClaim*> ContestedDevices::claims_of(PodId pod) const {
  return resource_claims_of(catalog_.pod(pod), catalog_.inventory())
      .value_or(std::vector<const kube::ResourceClaim*>());
}

ContestedDevices::Selectors ContestedDevices::selectors_of(const kube::DeviceRequest::Choice& choice) {
  Selectors selectors;
  if (const kube::DeviceClass* device_class = catalog_.inventory().device_classes.find(choice.device_class)) {
    for (const kube::CelSource& source : device_class->selectors) selectors.push_back(&manager_.selector(source));
  }
  for (const kube::CelSource& source : choice.selectors) selectors.push_back(&manager_.selector(source));
  return selectors;
}

/// Each alternative of a request counts, as if the pod took them all.
void ContestedDevices::add_taker(PodId pod) {
  ++takers_;
  std::int64_t total = 0;
  const auto take = [&](const kube::DeviceRequest::Choice& choice) {
    const std::int64_t count = choice.wants_all ? most_on_a_node_ : std::min(choice.count, most_on_a_node_);
    selections_[selectors_of(choice)].taken += count;
    total += count;
  };
  for (const kube::ResourceClaim* claim : claims_of(pod)) {
    ++users_[claim];
    for (const kube::DeviceRequest& request : claim->spec->requests) std::ranges::for_each(request.choices, take);
  }
  for (const auto [resource, amount] : catalog_.class_of(pod).wants) {
    if (const kube::DeviceClass* serving = catalog_.derived<ServedResources>().class_of(resource))
      take({.device_class = serving->meta.name, .count = amount});
  }
  most_for_a_pod_ = std::max(most_for_a_pod_, total);
}

/// A pod that has left its node since the start held devices for a part of the run, as in a rollout.
void ContestedDevices::add_departed_takers(const Cluster& start, std::span<const PodId> pods) {
  Bitset was_tried(catalog_.pod_count());
  for (const PodId pod : pods) was_tried.set(pod);
  const NodeSet in_use = nodes_in_use(cluster_);
  for (PodId pod = 0; pod < catalog_.pod_count(); ++pod) {
    const NodeId node = start.node_of(pod);
    if (node == no_node || (cluster_.node_of(pod) == node && !was_tried.test(pod))) continue;
    if (!wants_devices(pod, catalog_)) continue;
    const std::vector<const kube::ResourceClaim*> claims = claims_of(pod);
    // What the input has allocated is not counted on at all, and neither are the devices of a node that is out of use.
    const auto is_allocated = [](const kube::ResourceClaim* claim) { return claim->allocation.has_value(); };
    const bool is_in_the_input =
        !claims.empty() && std::ranges::all_of(claims, is_allocated) && catalog_.derived<ServedResources>().empty();
    if (in_use.test(node) && !is_in_the_input) {
      add_taker(pod);
    } else {
      for (const kube::ResourceClaim* claim : claims) ++users_[claim];
    }
  }
}

void ContestedDevices::find_contested_devices(const Cluster& start, std::span<const PodId> pods) {
  const auto devices_of = [&](const std::optional<kube::DeviceAllocation>& allocation, Bitset& devices) {
    if (!allocation) return;
    for (const kube::DeviceAllocation::Result& result : allocation->results) {
      const std::optional<DeviceId> id = table_.find(result);
      if (id && !result.admin_access) devices.set(*id);
    }
  };
  Bitset of_the_run(table_.size()), of_the_input(table_.size());
  for (const PodId pod : pods) {
    for (const kube::ResourceClaim* claim : claims_of(pod))
      devices_of(manager_.status_of(*claim).allocation, of_the_run);
  }
  for (const kube::ResourceClaim& claim : catalog_.inventory().resource_claims)
    devices_of(claim.allocation, of_the_input);

  nodes_in_use(cluster_).for_each([&](NodeId node) {
    // A dumped pod whose claims the input lacks may hold any device of its node.
    const auto hides_devices = [&](PodId pod) {
      const kube::Pod& running = catalog_.pod(pod);
      if (running.meta.is_raw() || running.spec->resource_claims.empty()) return false;
      const auto claims = resource_claims_of(running, catalog_.inventory());
      return !claims || std::ranges::any_of(*claims, [](const auto* claim) { return !claim->allocation; });
    };
    if (std::ranges::any_of(start.pods_on(node), hides_devices)) return;
    for (const DeviceId id : table_.reach_of(node).devices) {
      const DeviceId identity = table_[id].identity;
      const bool is_to_be_had = of_the_run.test(identity) || !manager_.is_allocated(id);
      if (is_to_be_had && !of_the_input.test(identity) && is_simple_device(table_[id])) contested_.set(id);
    }
  });
}

/// Returns false if some search for devices could end in an error, which would fail its pod whatever is free elsewhere.
bool ContestedDevices::match_selections() {
  // Each costs a call of CEL for each device.
  constexpr std::size_t most_selections = 32;
  if (selections_.size() > most_selections) return false;
  for (NodeId node = 0; node < catalog_.node_count(); ++node) {
    const DeviceTable::Reach& reach = table_.reach_of(node);
    if (!reach.fault.empty() || !reach.invalid_pool.empty()) return false;
  }
  try {
    for (auto& [selectors, selection] : selections_) {
      selection.devices = Bitset(table_.size());
      for (DeviceId id = 0; id < table_.size(); ++id) {
        tl::expected<bool, std::string_view> answer = true;
        for (std::size_t at = 0; at < selectors.size() && answer.value_or(false); ++at)
          answer = selectors[at]->matches(id, notes_);
        if (!answer) return false;
        if (*answer && contested_.test(id)) selection.devices.set(id);
      }
    }
  } catch (const Error&) {
    return false;
  }
  return true;
}

bool ContestedDevices::is_tied_to_others(PodId pod) const {
  const auto is_shared = [&](const kube::ResourceClaim* claim) {
    return users_.at(claim) > 1 || manager_.status_of(*claim).reserved_for.size() > 1;
  };
  return wants_devices(pod, catalog_) && (!are_all_on_one_node_ || std::ranges::any_of(claims_of(pod), is_shared));
}

/// It asks for no less than the claims do: the first of each request's alternatives, and every constraint for all.
std::optional<ContestedDevices::Need> ContestedDevices::need_of(PodId pod) {
  Need need;
  for (const kube::ResourceClaim* claim : claims_of(pod)) {
    if (claim->allocation) return std::nullopt;
    for (const kube::DeviceRequest& request : claim->spec->requests) {
      const kube::DeviceRequest::Choice& first = request.choices.front();
      const bool wants_all = std::ranges::any_of(request.choices, &kube::DeviceRequest::Choice::wants_all);
      if (wants_all || !first.capacity.empty() || first.count > kube::most_devices_for_a_claim) return std::nullopt;
      need.requests.insert(selectors_of(first));
      need.count += first.count;
    }
    for (const kube::DeviceConstraint& constraint : claim->spec->constraints) {
      if (constraint.is_distinct) return std::nullopt;
      need.attributes.insert(constraint.attribute);
    }
  }
  if (need.requests.empty() || need.count > kube::most_devices_for_a_claim) return std::nullopt;
  return need;
}

/// The need is met as long as, in one group of devices that agree in its attributes, each request matches `count`.
std::int64_t ContestedDevices::devices_to_block(NodeId node, const Need& need) const {
  std::vector<std::pair<AttributeValues, std::vector<DeviceId>>> groups;
  for (const DeviceId id : table_.reach_of(node).devices) {
    std::optional<AttributeValues> values = attribute_values(*table_[id].device, need.attributes);
    if (!values) continue;
    const auto group = std::ranges::find_if(groups, [&](const auto& each) { return each.first == *values; });
    if (group != groups.end()) {
      group->second.push_back(id);
    } else {
      groups.push_back({std::move(*values), {id}});
    }
  }
  std::int64_t to_block = 0;
  for (const auto& [values, devices] : groups) {
    std::int64_t fewest = std::ssize(devices);
    for (const Selectors& request : need.requests) {
      const Bitset& matching = selections_.at(request).devices;
      const std::int64_t count = std::ranges::count_if(devices, [&](DeviceId id) { return matching.test(id); });
      fewest = std::min(fewest, count);
    }
    to_block += std::max<std::int64_t>(0, fewest - need.count + 1);
  }
  return to_block;
}

const DeviceMargin* ContestedDevices::margin_of(PodId pod) {
  if (!is_matched_) is_matched_ = match_selections();
  const std::optional<Need> need = *is_matched_ ? need_of(pod) : std::nullopt;
  if (!need) return nullptr;
  const auto [entry, is_new] = margins_.try_emplace(*need);
  DeviceMargin& margin = entry->second;
  if (!is_new) return &margin;

  for (NodeId node = 0; node < catalog_.node_count(); ++node) margin.to_block.push_back(devices_to_block(node, *need));
  Bitset wanted(table_.size());
  for (const Selectors& request : need->requests) wanted |= selections_.at(request).devices;
  for (const auto& [selectors, selection] : selections_) {
    Bitset common = selection.devices;
    common &= wanted;
    if (!common.none()) margin.taken_by_all += selection.taken;
  }
  // The pod's own are among them, unless no node could meet its need.
  margin.taken_by_all = std::max<std::int64_t>(0, margin.taken_by_all - need->count);
  margin.taken_by_one = most_for_a_pod_;
  margin.other_pods = takers_ - 1;
  return &margin;
}

}  // namespace koord::sim
