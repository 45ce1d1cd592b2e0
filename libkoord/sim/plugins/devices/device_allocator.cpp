// Follows k8s.io/dynamic-resource-allocation/structured/internal/incubating/allocator_incubating.go.
#include "sim/plugins/devices/device_allocator.hpp"
#include <fmt/core.h>

namespace koord::sim {
namespace {

constexpr std::size_t most_devices = 32;  // for one claim

const kube::Device::AttributeValue* attribute_of(const kube::Device& device, const std::string& name) {
  for (const auto& [known, value] : device.attributes) {
    if (known == name) return &value;
  }
  return nullptr;
}

}  // namespace

DeviceAllocator::DeviceAllocator(World& world, std::vector<const kube::ResourceClaim*> claims)
    : manager_(world.shared<DeviceManager>()), notes_(world.notes()), claims_(std::move(claims)) {
  const kube::Inventory& inventory = world.catalog().inventory();
  for (std::size_t at = 0; at < claims_.size(); ++at) {
    const kube::DeviceClaimSpec& spec = *claims_[at]->spec;
    if (spec.unmodelled) {
      notes_.gap("device-request-feature", *spec.unmodelled, "is behind a feature gate that is not modelled");
    }
    for (const kube::DeviceRequest& request : spec.requests) {
      std::vector<Choice>& choices = requests_.emplace_back(Request{at}).choices;
      for (const auto& wanted : request.choices) choices.push_back(prepare(*claims_[at], request, wanted, inventory));
    }
  }
}

DeviceAllocator::Choice DeviceAllocator::prepare(const kube::ResourceClaim& claim, const kube::DeviceRequest& request,
                                                 const kube::DeviceRequest::Choice& wanted,
                                                 const kube::Inventory& inventory) {
  Choice choice{&wanted};
  for (const auto& source : inventory.device_classes.find(wanted.device_class)->selectors) {
    choice.of_class.push_back(&manager_.selector(source));
  }
  for (const auto& source : wanted.selectors) choice.own.push_back(&manager_.selector(source));
  for (std::size_t at = 0; at < claim.spec->constraints.size(); ++at) {
    const std::vector<std::string>& names = claim.spec->constraints[at].requests;
    if (names.empty() || std::ranges::count(names, request.name) + std::ranges::count(names, wanted.name) > 0) {
      choice.constraints.push_back(at);
    }
  }
  return choice;
}

tl::expected<bool, std::string> DeviceAllocator::matches(const Choice& choice, std::size_t claim, DeviceId id) const {
  for (const auto* selectors : {&choice.of_class, &choice.own}) {
    for (std::size_t at = 0; at < selectors->size(); ++at) {
      const auto answer = (*selectors)[at]->matches(id, notes_);
      if (answer && *answer) continue;
      if (answer) return false;
      const std::string owner =
          selectors == &choice.own ? "claim " + claims_[claim]->meta.key() : "class " + choice.wanted->device_class;
      return tl::unexpected(fmt::format("{}: selector #{}: CEL runtime error: {}", owner, at, answer.error()));
    }
  }
  const DeviceTable::Entry& entry = manager_.table()[id];
  if (!entry.device->unmodelled.empty() && !notes_.has("device-feature")) {
    notes_.gap("device-feature", entry.slice->meta.place("ResourceSlice", "spec.devices"),
               fmt::format("device {} has {}, which is behind a feature gate that is not modelled", entry.device->name,
                           entry.device->unmodelled));
  }
  return true;
}

bool DeviceAllocator::stop(Status verdict) {
  verdict_ = std::move(verdict);
  return true;
}

/// Also makes the checks that upstream makes before it searches. Returns true if one of them ends the search.
bool DeviceAllocator::find_matching(const DeviceTable::Reach& reach) {
  std::size_t fewest_for_claim = 0;
  for (std::size_t at = 0; at < requests_.size(); ++at) {
    Request& request = requests_[at];
    const kube::Meta& claim = claims_[request.claim]->meta;
    std::size_t fewest = SIZE_MAX;
    for (Choice& choice : request.choices) {
      if (choice.wanted->wants_all && !reach.incomplete_pool.empty()) {
        return stop(Status::error(
            fmt::format("claim {}, request {}: asks for all devices, but resource pool {} is currently being updated",
                        claim.key(), choice.wanted->name, reach.incomplete_pool)));
      }
      // Kubernetes 1.34 caches the matches of the first two alternatives under one key, if both ask for all devices.
      const Choice& first = request.choices.front();
      const bool is_confused = &choice == &first + 1 && first.wanted->wants_all && choice.wanted->wants_all;
      choice.matching.clear();
      choice.has_faulty = false;
      for (const DeviceId id : reach.devices) {
        const auto answer = matches(is_confused ? first : choice, request.claim, id);
        if (!answer && choice.wanted->wants_all) return stop(Status::error(answer.error()));
        choice.has_faulty = choice.has_faulty || !answer;
        if (!answer || *answer) choice.matching.push_back(id);
      }
      fewest = std::min(fewest, choice.count());
    }
    fewest_for_claim += fewest;
    if (at + 1 < requests_.size() && requests_[at + 1].claim == request.claim) continue;
    if (fewest_for_claim > most_devices) {
      return stop(Status::error(fmt::format("claim {}: number of requested devices {} exceeds the claim limit of {}",
                                            claim.key(), fewest_for_claim, most_devices)));
    }
    fewest_for_claim = 0;
  }
  return false;
}

bool DeviceAllocator::is_free_for(const Choice& choice, std::size_t claim, DeviceId id) const {
  const bool is_admin = choice.wanted->admin_access;
  return (is_admin || !manager_.is_held(id)) && std::ranges::none_of(picks_, [&](const Pick& pick) {
           return pick.device == id && (!is_admin || pick.claim == claim);
         });
}

bool DeviceAllocator::meets_constraints(const Choice& choice, std::size_t claim, DeviceId id) const {
  const DeviceTable& table = manager_.table();
  return std::ranges::all_of(choice.constraints, [&](std::size_t constraint) {
    const std::string& name = claims_[claim]->spec->constraints[constraint].attribute;
    const auto* value = attribute_of(*table[id].device, name);
    const auto earlier = std::ranges::find_if(picks_, [&](const Pick& pick) {
      return pick.claim == claim && std::ranges::count(pick.choice->constraints, constraint) > 0;
    });
    return value != nullptr &&
           (earlier == picks_.end() || *attribute_of(*table[earlier->device].device, name) == *value);
  });
}

bool DeviceAllocator::fill(std::size_t at) {
  if (at == requests_.size()) return stop({});
  return std::ranges::any_of(requests_[at].choices, [&](const Choice& choice) { return pick_rest(at, choice, 0); });
}

bool DeviceAllocator::pick_rest(std::size_t request, const Choice& choice, std::size_t taken) {
  if (choice.count() == 0) return false;
  if (taken >= choice.count()) return fill(request + 1);
  const std::size_t missing = choice.count() - taken;
  if (std::ranges::count(picks_, requests_[request].claim, &Pick::claim) + missing > most_devices) return false;
  return choice.wanted->wants_all ? pick_next_of_all(request, choice, taken) : pick_some(request, choice, 0, missing);
}

bool DeviceAllocator::pick_next_of_all(std::size_t request, const Choice& choice, std::size_t taken) {
  const std::size_t claim = requests_[request].claim;
  const DeviceId id = choice.matching[taken];
  if (!is_free_for(choice, claim, id)) return false;
  if (!meets_constraints(choice, claim, id)) {
    return stop(Status::error(
        fmt::format("claim {}, request {}: cannot add device {} because a claim constraint would not be satisfied",
                    claims_[claim]->meta.key(), choice.wanted->name, manager_.table()[id].key())));
  }
  picks_.push_back({claim, &choice, id});
  // Kubernetes 1.34 forgets here which alternative it was filling, and goes on with the first.
  if (pick_rest(request, requests_[request].choices.front(), taken + 1)) return true;
  picks_.pop_back();
  return false;
}

/// Upstream tries every order of the same devices; trying each set once finds the same first answer.
bool DeviceAllocator::pick_some(std::size_t request, const Choice& choice, std::size_t from, std::size_t missing) {
  if (missing == 0) return fill(request + 1);
  const std::size_t claim = requests_[request].claim;
  const auto rest = std::span(choice.matching).subspan(from);
  std::size_t free = std::ranges::count_if(rest, [&](DeviceId id) { return is_free_for(choice, claim, id); });
  for (std::size_t at = from; at < choice.matching.size() && (free >= missing || choice.has_faulty); ++at) {
    const DeviceId id = choice.matching[at];
    if (!is_free_for(choice, claim, id)) continue;
    --free;
    ++steps_;
    if (steps_ > step_limit_) return stop(Status::unresolvable("timed out trying to allocate devices"));
    if (choice.has_faulty) {
      if (const auto answer = matches(choice, claim, id); !answer) return stop(Status::error(answer.error()));
    }
    if (!meets_constraints(choice, claim, id)) continue;
    picks_.push_back({claim, &choice, id});
    if (pick_some(request, choice, at + 1, missing - 1)) return true;
    picks_.pop_back();
  }
  return false;
}

Status DeviceAllocator::search(NodeId node) {
  // Upstream gives up on a node after ten seconds. Here steps are counted instead, so that runs repeat. An attempt has
  // a million, and once those are used, a thousand for each further node.
  constexpr std::int64_t steps_per_attempt = 1'000'000, fewest_per_node = 1000;
  step_limit_ = std::max(steps_per_attempt, steps_ + fewest_per_node);
  picks_.clear();
  const DeviceTable::Reach& reach = manager_.table().reach_of(node);
  if (!reach.fault.empty() && !requests_.empty()) return Status::error(reach.fault);
  const bool has_verdict = find_matching(reach) || fill(0);
  return has_verdict ? verdict_ : Status::unresolvable("cannot allocate all claims");
}

std::vector<kube::DeviceAllocation> DeviceAllocator::allocations() const {
  std::vector<kube::DeviceAllocation> made(claims_.size());
  std::vector<bool> is_pinned(claims_.size());
  for (const Pick& pick : picks_) {
    const kube::ResourceSlice& slice = *manager_.table()[pick.device].slice;
    kube::DeviceAllocation& allocation = made[pick.claim];
    allocation.results.push_back({pick.choice->wanted->name, slice.driver, slice.pool,
                                  manager_.table()[pick.device].device->name, pick.choice->wanted->admin_access});
    if (!slice.node_name.empty()) {
      allocation.nodes = kube::NodeSelector::of_node(slice.node_name);
      is_pinned[pick.claim] = true;
    } else if (slice.node_selector && !is_pinned[pick.claim]) {
      // A slice's selector has one term, and all of them must hold.
      if (!allocation.nodes) allocation.nodes = kube::NodeSelector{std::vector<kube::NodeTerm>(1)};
      for (const auto part : {&kube::NodeTerm::expressions, &kube::NodeTerm::fields}) {
        kube::Requirements& all = allocation.nodes->terms.front().*part;
        for (const kube::Requirement& requirement : slice.node_selector->terms.front().*part) {
          if (std::ranges::count(all, requirement) == 0) all.push_back(requirement);
        }
      }
    }
  }
  return made;
}

}  // namespace koord::sim
