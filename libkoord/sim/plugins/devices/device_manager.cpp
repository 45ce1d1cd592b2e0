// Follows pkg/scheduler/framework/plugins/dynamicresources/dra_manager.go and allocateddevices.go.
#include "sim/plugins/devices/device_manager.hpp"

#include <fmt/core.h>

#include "kube/release/behaviour.hpp"
#include "sim/plugins/devices/device_capacity.hpp"

namespace koord::sim {
namespace {

tl::expected<cel::Selector, std::string> compile(const kube::CelSource& source, const kube::Release& release) {
  try {
    return cel::Selector::compile(source.expression, release.has(kube::Behaviour::device_capacity));
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::not_modelled) return tl::unexpected(error.message());
    throw error.within(source.place);
  }
}

cel::Device for_cel(const DeviceTable::Entry& entry) {
  const auto domain = [](const std::string& name) { return name.substr(0, name.find('/')); };
  const auto identifier = [](const std::string& name) { return name.substr(name.find('/') + 1); };
  cel::Device device{entry.slice->driver};
  for (const auto& [name, value] : entry.device->attributes) {
    cel::Attribute& attribute = device.attributes.emplace_back(cel::Attribute{domain(name), identifier(name)});
    if (const auto* text = std::get_if<kube::Device::VersionText>(&value)) {
      const std::optional<cel::Version> version = cel::Version::parse(text->text);
      if (!version) {
        throw Error::bad_input(
            fmt::format("attribute {} of device {} is not a semantic version", name, entry.device->name),
            entry.slice->meta.place("ResourceSlice", "spec.devices"));
      }
      attribute.value = *version;
    }
    if (const auto* truth = std::get_if<bool>(&value)) attribute.value = *truth;
    if (const auto* number = std::get_if<std::int64_t>(&value)) attribute.value = *number;
    if (const auto* text = std::get_if<std::string>(&value)) attribute.value = *text;
  }
  for (const kube::DeviceCapacity& capacity : entry.device->capacity) {
    const std::string name = kube::qualified_device_name(capacity.name, entry.slice->driver);
    device.capacity.push_back({domain(name), identifier(name), capacity.value});
  }
  device.allows_multiple_allocations = entry.device->allows_multiple_allocations;
  return device;
}

}  // namespace

DeviceManager::Selector::Selector(const kube::CelSource& source, const DeviceTable& table, const kube::Release& release)
    : source_(source), table_(table), compiled_(compile(source, release)), answers_(table.size()) {}

tl::expected<bool, std::string_view> DeviceManager::Selector::matches(DeviceId id, kube::Notes& notes) {
  if (!compiled_) {
    notes.gap("cel-feature", source_.place, compiled_.error());
    return true;
  }
  if (answers_[id] == Answer::unknown) {
    try {
      auto answer = compiled_->matches(for_cel(table_[id]));
      if (answer) {
        answers_[id] = *answer ? Answer::yes : Answer::no;
      } else {
        answers_[id] = Answer::error;
        errors_[id] = std::move(answer.error());
      }
    } catch (const Error& error) {
      throw error.within(source_.place);
    }
  }
  if (answers_[id] == Answer::error) return tl::unexpected<std::string_view>(errors_[id]);
  return answers_[id] == Answer::yes;
}

DeviceManager::DeviceManager(World& world)
    : catalog_(world.catalog()),
      table_(catalog_.derived<DeviceTable>()),
      uses_(table_.size()),
      free_counters_(table_.counter_totals()) {
  for (const Claim& claim : catalog_.inventory().resource_claims) {
    statuses_[&claim] = {claim.allocation, claim.reserved_for};
    if (claim.allocation) hold(*claim.allocation, +1);
    for (const std::string& name : claim.reserved_for) {
      const PodId pod = catalog_.find_pod(claim.meta.ns, name);
      const bool was_taken_off = pod != no_pod && catalog_.find_node(catalog_.pod(pod).node_name) != no_node &&
                                 world.cluster().node_of(pod) == no_node;
      if (was_taken_off) release(claim, name);
      if (pod != no_pod && !was_taken_off) reservations_.emplace(pod, &claim);
    }
  }
  for (const PodClass& pod_class : catalog_.classes()) {
    if (pod_class.spec->resource_claims.empty()) continue;
    for (const PodId pod : pod_class.pods) {
      if (world.cluster().node_of(pod) == no_node) continue;
      const auto claims = resource_claims_of(catalog_.pod(pod), catalog_.inventory());
      if (claims && std::ranges::all_of(*claims, [](const Claim* claim) { return claim->allocation.has_value(); }))
        continue;
      if (!catalog_.pod(pod).meta.is_raw()) {
        unknown_holders_.emplace(world.cluster().node_of(pod), pod);
        continue;
      }
      world.notes().assume(
          "pod-holds-no-device",
          fmt::format("pod {} is on a node, but the input has no allocation for its claims: it holds no device",
                      catalog_.pod(pod).meta.key()));
    }
  }
}

DeviceManager::Selector& DeviceManager::selector(const kube::CelSource& source) {
  return selectors_.try_emplace(source.expression, source, table_, catalog_.release()).first->second;
}

void DeviceManager::hold(const kube::DeviceAllocation& allocation, int change) {
  for (const kube::DeviceAllocation::Result& result : allocation.results) {
    const std::optional<DeviceId> id = table_.find(result);
    if (!id || result.admin_access) continue;
    if (const NodeId node = table_[*id].node_of_pool; node != no_node) {
      changes_.add(node);
    } else {
      changes_.add_all();
    }
    const bool was_allocated = is_allocated(*id);
    Use& use = uses_[*id];
    if (result.consumed_capacity) {
      use.shares += change;
      const auto count = change > 0 ? add_amounts : subtract_amounts;
      count(use.consumed, *result.consumed_capacity);
    } else {
      use.holders += change;
    }
    if (is_allocated(*id) == was_allocated) continue;
    for (const auto& [counter, amount] : table_[*id].counters) {
      free_counters_[counter] = was_allocated ? free_counters_[counter] + amount : free_counters_[counter] - amount;
    }
  }
}

void DeviceManager::allocate(const Claim& claim, kube::DeviceAllocation allocation) {
  hold(allocation, +1);
  statuses_.at(&claim).allocation = std::move(allocation);
}

void DeviceManager::deallocate(const Claim& claim) {
  Status& status = statuses_.at(&claim);
  if (status.allocation) hold(*status.allocation, -1);
  status = {};
}

void DeviceManager::reserve(const Claim& claim, PodId pod) {
  std::vector<std::string>& users = statuses_.at(&claim).reserved_for;
  if (std::ranges::count(users, catalog_.pod(pod).meta.name) == 0) users.push_back(catalog_.pod(pod).meta.name);
}

void DeviceManager::add_extended_claim(PodId pod, ExtendedClaim claim) {
  hold(claim.allocation, +1);
  extended_claims_.emplace(pod, std::move(claim));
}

void DeviceManager::release(const Claim& claim, std::string_view pod_name) {
  std::vector<std::string>& users = statuses_.at(&claim).reserved_for;
  const bool was_user = std::erase(users, pod_name) > 0;
  if (was_user && users.empty()) deallocate(claim);
}

void DeviceManager::check_holders_are_known(NodeId node, kube::Notes& notes) const {
  const auto first = unknown_holders_.lower_bound({node, 0});
  if (first == unknown_holders_.end() || first->first != node) return;
  notes.gap(
      "claims-not-in-input", catalog_.pod(first->second).meta.place("Pod", "spec.resourceClaims"),
      fmt::format("the input has no allocation for its claims, so it does not show which devices of node {} are free",
                  catalog_.node_name(node)),
      "add the cluster's resourceclaims to the dump");
}

void DeviceManager::pod_removed(PodId id, NodeId node) {
  unknown_holders_.erase({node, id});
  const kube::Pod& pod = catalog_.pod(id);
  if (const auto made = extended_claims_.extract(id)) hold(made.mapped().allocation, -1);
  for (auto [at, end] = reservations_.equal_range(id); at != end; ++at) release(*at->second, pod.meta.name);
  if (pod.spec->resource_claims.empty()) return;
  if (const auto claims = resource_claims_of(pod, catalog_.inventory())) {
    for (const Claim* claim : *claims) release(*claim, pod.meta.name);
  }
}

tl::expected<std::vector<const kube::ResourceClaim*>, std::string> resource_claims_of(
    const kube::Pod& pod, const kube::Inventory& inventory) {
  std::vector<const kube::ResourceClaim*> claims;
  for (const kube::ClaimReference& reference : pod.spec->resource_claims) {
    const std::string* name =
        reference.claim_template.empty() ? &reference.claim : pod.extras().generated_claims.find(reference.name);
    if (name == nullptr) {
      return tl::unexpected(fmt::format("ResourceClaim not created yet: could not find ResourceClaimTemplate \"{}/{}\"",
                                        pod.meta.ns, reference.claim_template));
    }
    if (name->empty()) continue;
    const kube::ResourceClaim* claim = inventory.resource_claims.find(pod.meta.ns, *name);
    if (claim == nullptr)
      return tl::unexpected(fmt::format("could not find ResourceClaim \"{}/{}\"", pod.meta.ns, *name));
    if (claim->meta.terminating) return tl::unexpected(fmt::format("resourceclaim \"{}\" is being deleted", *name));
    if (std::ranges::count(claims, claim) == 0) claims.push_back(claim);
  }
  return claims;
}

}  // namespace koord::sim
