// Follows k8s.io/dynamic-resource-allocation/structured/internal/incubating/consumable_capacity.go.
#include "sim/plugins/devices/device_capacity.hpp"

#include <algorithm>

namespace koord::sim {
namespace {

/// The least amount that the policy allows and that is enough, if there is one.
std::optional<Quantity> allowed_amount(Quantity amount, const kube::DeviceCapacity::RequestPolicy& policy) {
  if (!policy.min) {
    if (policy.valid_values.empty()) return amount;
    const auto enough = std::ranges::find_if(policy.valid_values, [&](Quantity valid) { return valid >= amount; });
    return enough != policy.valid_values.end() ? std::optional(*enough) : std::nullopt;
  }
  amount = std::max(amount, *policy.min);
  if (policy.step && amount > *policy.min) {
    // Upstream counts steps in whole units.
    const std::int64_t step = policy.step->units();
    const std::int64_t past_a_step = (Quantity::of_units(amount.units()) - *policy.min).units() % step;
    amount = Quantity::of_units(amount.units()) + Quantity::of_units(past_a_step == 0 ? 0 : step - past_a_step);
  }
  return policy.max && amount > *policy.max ? std::nullopt : std::optional(amount);
}

}  // namespace

std::optional<kube::NamedAmounts> capacity_taken(const kube::Device& device, const kube::NamedAmounts& requested) {
  kube::NamedAmounts taken;
  for (const kube::DeviceCapacity& capacity : device.capacity) {
    const auto wanted = requested.find(capacity.name);
    const std::optional<Quantity> amount = wanted != requested.end()
                                               ? allowed_amount(wanted->second, capacity.policy)
                                               : capacity.policy.by_default.value_or(capacity.value);
    if (!amount) return std::nullopt;
    taken.emplace(capacity.name, *amount);
  }
  const bool has_all = std::ranges::all_of(requested, [&](const auto& one) { return taken.contains(one.first); });
  return has_all ? std::optional(std::move(taken)) : std::nullopt;
}

bool has_capacity_for(const kube::Device& device, const kube::NamedAmounts& amounts) {
  return std::ranges::all_of(device.capacity, [&](const kube::DeviceCapacity& capacity) {
    const auto amount = amounts.find(capacity.name);
    return amount == amounts.end() || amount->second <= capacity.value;
  });
}

void add_amounts(kube::NamedAmounts& total, const kube::NamedAmounts& amounts) {
  for (const auto& [name, amount] : amounts) total[name] += amount;
}

void subtract_amounts(kube::NamedAmounts& total, const kube::NamedAmounts& amounts) {
  for (const auto& [name, amount] : amounts) total[name] = total[name] - amount;
}

}  // namespace koord::sim
