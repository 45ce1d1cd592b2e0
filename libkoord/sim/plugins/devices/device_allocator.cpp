// Follows k8s.io/dynamic-resource-allocation/structured/internal/incubating/allocator_incubating.go.
#include "sim/plugins/devices/device_allocator.hpp"
#include <fmt/core.h>

#include "kube/release/behaviour.hpp"
#include "sim/plugins/devices/device_capacity.hpp"

namespace koord::sim {

DeviceAllocator::DeviceAllocator(World& world, std::vector<const kube::ResourceClaim*> claims)
    : manager_(world.shared<DeviceManager>()),
      catalog_(world.catalog()),
      notes_(world.notes()),
      claims_(std::move(claims)) {
  const kube::Inventory& inventory = world.catalog().inventory();
  for (const kube::DeviceTaintRule& rule : inventory.device_taint_rules) {
    if (rule.unmodelled)
      notes_.gap("device-feature", *rule.unmodelled, "selecting devices in this way is not modelled");
  }
  for (std::size_t at = 0; at < claims_.size(); ++at) {
    const kube::DeviceClaimSpec& spec = *claims_[at]->spec;
    for (const kube::DeviceRequest& request : spec.requests) {
      std::vector<Choice>& choices = requests_.emplace_back(Request{at}).choices;
      for (const auto& wanted : request.choices) choices.push_back(prepare(*claims_[at], request, wanted, inventory));
    }
  }
}

DeviceAllocator::Choice DeviceAllocator::prepare(const kube::ResourceClaim& claim, const kube::DeviceRequest& request,
                                                 const kube::DeviceRequest::Choice& wanted,
                                                 const kube::Inventory& inventory) {
  Choice choice{.wanted = &wanted, .request = &request};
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
               fmt::format("device {} has {}, which is not modelled", entry.device->name, entry.device->unmodelled));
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
      if (choice.wanted->wants_all && !(reach.incomplete_pool.empty() && reach.invalid_pool.empty())) {
        const std::string fault = reach.incomplete_pool.empty() ? reach.invalid_pool + " is currently invalid"
                                                                : reach.incomplete_pool + " is currently being updated";
        return stop(Status::error(fmt::format("claim {}, request {}: asks for all devices, but resource pool {}",
                                              claim.key(), choice.wanted->name, fault)));
      }
      // Some releases cache the matches of the first two alternatives under one key, if both ask for all devices.
      const Choice& first = request.choices.front();
      const bool is_confused = &choice == &first + 1 && first.wanted->wants_all && choice.wanted->wants_all &&
                               catalog_.release().has(kube::Behaviour::all_devices_alternative_faults);
      choice.matching.clear();
      choice.has_faulty = false;
      for (const DeviceId id : reach.devices) {
        const auto answer = matches(is_confused ? first : choice, request.claim, id);
        if (!answer && choice.wanted->wants_all) return stop(Status::error(answer.error()));
        choice.has_faulty = choice.has_faulty || !answer;
        if (!answer || (*answer && capacity_for(choice, id))) choice.matching.push_back(id);
      }
      fewest = std::min(fewest, choice.count());
    }
    fewest_for_claim += fewest;
    if (at + 1 < requests_.size() && requests_[at + 1].claim == request.claim) continue;
    if (fewest_for_claim > kube::most_devices_for_a_claim) {
      return stop(Status::error(fmt::format("claim {}: number of requested devices {} exceeds the claim limit of {}",
                                            claim.key(), fewest_for_claim, kube::most_devices_for_a_claim)));
    }
    fewest_for_claim = 0;
  }
  return false;
}

bool DeviceAllocator::is_free_for(const Choice& choice, std::size_t claim, DeviceId id) const {
  const bool is_admin = choice.wanted->admin_access;
  if (!is_admin && std::ranges::count(never_given_back_, id) > 0) return false;
  return (is_admin || !manager_.is_held(id)) && std::ranges::none_of(picks_, [&](const Pick& pick) {
           return pick.device == id && !pick.share && (!is_admin || pick.claim == claim);
         });
}

std::optional<kube::NamedAmounts> DeviceAllocator::capacity_for(const Choice& choice, DeviceId id) const {
  const kube::Device& device = *manager_.table()[id].device;
  if (choice.wanted->capacity.empty() && !device.allows_multiple_allocations) return kube::NamedAmounts();
  std::optional<kube::NamedAmounts> taken = capacity_taken(device, choice.wanted->capacity);
  if (!taken) return std::nullopt;
  kube::NamedAmounts total = manager_.consumed_capacity(id);
  add_amounts(total, *taken);
  for (const Pick& pick : picks_) {
    if (pick.device == id && pick.share) add_amounts(total, *pick.share);
  }
  return has_capacity_for(device, total) ? std::move(taken) : std::nullopt;
}

/// A shared device draws on the counters once, for all its shares.
bool DeviceAllocator::has_counters_for(DeviceId id) const {
  const DeviceTable& table = manager_.table();
  const auto is_drawn_before = [&](DeviceId device, std::size_t position) {
    return table[device].device->allows_multiple_allocations &&
           (manager_.is_allocated(device) ||
            std::ranges::count(std::span(picks_).first(position), device, &Pick::device) > 0);
  };
  if (table[id].counters.empty() || is_drawn_before(id, picks_.size())) return true;
  return std::ranges::all_of(table[id].counters, [&](const auto& wanted) {
    Quantity total = wanted.second;
    for (std::size_t at = 0; at < picks_.size(); ++at) {
      if (is_drawn_before(picks_[at].device, at)) continue;
      for (const auto& [counter, amount] : table[picks_[at].device].counters) {
        if (counter == wanted.first) total += amount;
      }
    }
    return total <= manager_.free_counter(wanted.first);
  });
}

std::optional<DeviceAllocator::Pick> DeviceAllocator::try_pick(const Choice& choice, std::size_t claim,
                                                               DeviceId id) const {
  const DeviceTable::Entry& entry = manager_.table()[id];
  if (kube::forbidding_taint(entry.taints, choice.wanted->tolerations) != nullptr || !has_counters_for(id)) return {};
  std::optional<kube::NamedAmounts> taken = capacity_for(choice, id);
  if (!taken) return std::nullopt;
  return Pick{claim, &choice, id, entry.device->allows_multiple_allocations ? std::move(taken) : std::nullopt};
}

bool DeviceAllocator::meets_constraints(const Choice& choice, std::size_t claim, DeviceId id) const {
  const DeviceTable& table = manager_.table();
  return std::ranges::all_of(choice.constraints, [&](std::size_t number) {
    const kube::DeviceConstraint& constraint = claims_[claim]->spec->constraints[number];
    const auto* value = table[id].device->find_attribute(constraint.attribute);
    if (value == nullptr) return false;
    for (std::size_t at = 0; at < picks_.size(); ++at) {
      const Pick& pick = picks_[at];
      if (pick.claim != claim || std::ranges::count(pick.choice->constraints, number) == 0) continue;
      const bool agrees = *table[pick.device].device->find_attribute(constraint.attribute) == *value;
      if (!constraint.is_distinct) return agrees;
      // Upstream remembers only the last device of each request.
      const bool is_last = at + 1 == picks_.size() || picks_[at + 1].choice->request != pick.choice->request;
      if (agrees && is_last) return false;
    }
    return true;
  });
}

bool DeviceAllocator::fill(std::size_t at) {
  if (at == requests_.size()) return stop({});
  return std::ranges::any_of(requests_[at].choices, [&](const Choice& choice) { return pick_rest(at, choice, 0); });
}

bool DeviceAllocator::pick_rest(std::size_t request, const Choice& choice, std::size_t taken) {
  if (choice.count() == 0 && catalog_.release().has(kube::Behaviour::all_devices_needs_one)) return false;
  if (taken >= choice.count()) return fill(request + 1);
  const std::size_t missing = choice.count() - taken;
  if (std::ranges::count(picks_, requests_[request].claim, &Pick::claim) + missing > kube::most_devices_for_a_claim)
    return false;
  return choice.wanted->wants_all ? pick_next_of_all(request, choice, taken) : pick_some(request, choice, 0, missing);
}

bool DeviceAllocator::pick_next_of_all(std::size_t request, const Choice& choice, std::size_t taken) {
  const std::size_t claim = requests_[request].claim;
  const DeviceId id = choice.matching[taken];
  std::optional<Pick> pick = is_free_for(choice, claim, id) ? try_pick(choice, claim, id) : std::nullopt;
  if (!pick) return false;
  if (!meets_constraints(choice, claim, id)) {
    return stop(Status::error(
        fmt::format("claim {}, request {}: cannot add device {} because a claim constraint would not be satisfied",
                    claims_[claim]->meta.key(), choice.wanted->name, manager_.table()[id].key())));
  }
  picks_.push_back(std::move(*pick));
  // Some releases forget here which alternative they were filling, and go on with the first.
  const bool forgets = catalog_.release().has(kube::Behaviour::all_devices_alternative_faults);
  if (pick_rest(request, forgets ? requests_[request].choices.front() : choice, taken + 1)) return true;
  if (!catalog_.release().has(kube::Behaviour::all_devices_not_given_back)) {
    picks_.pop_back();
  } else if (!choice.wanted->admin_access) {
    never_given_back_.push_back(id);
  }
  return false;
}

/// Upstream tries every order of the same devices; trying each set once finds the same first answer.
bool DeviceAllocator::pick_some(std::size_t request, const Choice& choice, std::size_t from, std::size_t missing) {
  if (missing == 0) return fill(request + 1);
  const std::size_t claim = requests_[request].claim;
  const auto rest = std::span(choice.matching).subspan(from);
  std::size_t free = std::ranges::count_if(rest, [&](DeviceId id) { return is_free_for(choice, claim, id); });
  const bool repeats_shares = catalog_.release().has(kube::Behaviour::device_shared_within_request);
  const bool tries_all = choice.has_faulty || (repeats_shares && std::ranges::any_of(rest, [&](DeviceId id) {
                                                 return manager_.table()[id].device->allows_multiple_allocations;
                                               }));
  for (std::size_t at = from; at < choice.matching.size() && (free >= missing || tries_all); ++at) {
    const DeviceId id = choice.matching[at];
    if (!is_free_for(choice, claim, id)) continue;
    --free;
    ++steps_;
    if (steps_ > step_limit_) return stop(Status::unresolvable("timed out trying to allocate devices"));
    if (choice.has_faulty) {
      if (const auto answer = matches(choice, claim, id); !answer) return stop(Status::error(answer.error()));
    }
    std::optional<Pick> pick = try_pick(choice, claim, id);
    if (!pick || !meets_constraints(choice, claim, id)) continue;
    const std::size_t next = repeats_shares && pick->share ? at : at + 1;
    const std::size_t picks_before = picks_.size();
    picks_.push_back(std::move(*pick));
    if (pick_some(request, choice, next, missing - 1)) return true;
    picks_.resize(picks_before);
  }
  return false;
}

Status DeviceAllocator::search(NodeId node) {
  // Upstream gives up on a node after ten seconds. Here steps are counted instead, so that runs repeat. An attempt has
  // a million, and once those are used, a thousand for each further node.
  constexpr std::int64_t steps_per_attempt = 1'000'000;
  steps_before_node_ = steps_;
  step_limit_ = std::max(steps_per_attempt, steps_ + fewest_steps_per_node);
  picks_.clear();
  never_given_back_.clear();
  node_ = node;
  const DeviceTable::Reach& reach = manager_.table().reach_of(node);
  if (!reach.fault.empty() && !requests_.empty()) return Status::error(reach.fault);
  const bool has_verdict = find_matching(reach) || fill(0);
  if (has_verdict) return verdict_;
  return Status::unresolvable(reach.invalid_pool.empty() ? "cannot allocate all claims"
                                                         : "invalid resource pools were encountered");
}

Status DeviceAllocator::search_again(NodeId node) {
  steps_ = 0;
  return search(node);
}

std::vector<kube::DeviceAllocation> DeviceAllocator::allocations() const {
  std::vector<kube::DeviceAllocation> made(claims_.size());
  std::vector<bool> is_pinned(claims_.size());
  for (const Pick& pick : picks_) {
    const kube::ResourceSlice& slice = *manager_.table()[pick.device].slice;
    const kube::Device& device = *manager_.table()[pick.device].device;
    const kube::DeviceRequest::Choice& wanted = *pick.choice->wanted;
    const kube::DeviceNodes& nodes = slice.nodes_of(device);
    kube::DeviceAllocation& allocation = made[pick.claim];
    allocation.results.push_back(
        {wanted.name, slice.driver, slice.pool, device.name, wanted.admin_access, pick.share, wanted.tolerations});
    if (!nodes.name.empty() || device.binds_to_node) {
      allocation.nodes = kube::NodeSelector::of_node(catalog_.node_name(node_));
      is_pinned[pick.claim] = true;
    } else if (nodes.selector && !is_pinned[pick.claim]) {
      // A slice's selector has one term, and all of them must hold.
      if (!allocation.nodes) allocation.nodes = kube::NodeSelector{std::vector<kube::NodeTerm>(1)};
      for (const auto part : {&kube::NodeTerm::expressions, &kube::NodeTerm::fields}) {
        kube::Requirements& all = allocation.nodes->terms.front().*part;
        for (const kube::Requirement& requirement : nodes.selector->terms.front().*part) {
          if (std::ranges::count(all, requirement) == 0) all.push_back(requirement);
        }
      }
    }
  }
  return made;
}

std::int64_t alternatives_score(const kube::DeviceClaimSpec& spec, const kube::DeviceAllocation& allocation) {
  constexpr std::int64_t most_alternatives = 8;
  std::int64_t score = 0;
  for (const kube::DeviceRequest& request : spec.requests) {
    for (std::int64_t at = 0; request.has_alternatives && at < std::ssize(request.choices); ++at) {
      const auto devices =
          std::ranges::count(allocation.results, request.choices[at].name, &kube::DeviceAllocation::Result::request);
      if (devices > 0) score += most_alternatives - at;
    }
  }
  return score;
}

}  // namespace koord::sim
