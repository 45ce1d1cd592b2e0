#pragma once

#include "kube/api/devices.hpp"

namespace koord::sim {

/// What a request for these amounts takes of each of a device's capacities, once their policies have filled it in and
/// rounded it up. Nothing if it names a capacity that the device lacks, or a policy refuses it.
std::optional<kube::NamedAmounts> capacity_taken(const kube::Device& device, const kube::NamedAmounts& requested);

/// Whether the device has as much of each capacity.
bool has_capacity_for(const kube::Device& device, const kube::NamedAmounts& amounts);

void add_amounts(kube::NamedAmounts& total, const kube::NamedAmounts& amounts);
void subtract_amounts(kube::NamedAmounts& total, const kube::NamedAmounts& amounts);

}  // namespace koord::sim
