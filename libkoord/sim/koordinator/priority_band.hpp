#pragma once

#include "sim/cluster/pod_class.hpp"

namespace koord::sim {

constexpr std::string_view qos_label = "koordinator.sh/qosClass";

/// What Koordinator calls a pod's priority class.
enum class Band { prod, mid, batch, free };

/// From its label, else its priority, else its QoS.
Band band_of(const PodClass& pod_class);

}  // namespace koord::sim
