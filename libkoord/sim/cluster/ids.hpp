#pragma once

#include <cstdint>

#include "base/bitset.hpp"

namespace koord::sim {

/// A node's position in kube-scheduler's scan, which takes one node from each zone in turn.
using NodeId = std::uint32_t;
/// A pod's position in the Inventory, which is the input's order.
using PodId = std::uint32_t;
using ClassId = std::uint32_t;
using ResourceId = std::uint32_t;
using NodeSet = Bitset;

constexpr NodeId no_node = UINT32_MAX;
constexpr PodId no_pod = UINT32_MAX;

/// The resources that every cluster has. Scalar ones, such as GPUs, follow them.
namespace resource {
constexpr ResourceId pods = 0, cpu = 1, memory = 2, ephemeral_storage = 3;
/// cpu and memory as NodeResourcesFit scores them: a container that leaves one out still counts.
constexpr ResourceId non_zero_cpu = 4, non_zero_memory = 5;
constexpr ResourceId first_scalar = 6;
}  // namespace resource

}  // namespace koord::sim
