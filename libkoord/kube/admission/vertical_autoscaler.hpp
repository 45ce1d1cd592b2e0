#pragma once

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// Whether a VerticalPodAutoscaler has a recommendation, and gives it to new pods.
bool sets_requests(const Meta& autoscaler);

/// Gives the containers of an admitted pod in that namespace the recommended requests, and limits in proportion.
void apply_recommendation(const Meta& autoscaler, PodSpec& spec, std::string_view ns, const Inventory& inventory);

}  // namespace koord::kube
