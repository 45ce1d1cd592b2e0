#pragma once

#include "kube/read/objects.hpp"

namespace koord::kube {

constexpr std::string_view first_beta_device_api = "resource.k8s.io/v1beta1";

/// Calls `sink` with an object of resource.k8s.io/v1beta1 in the shape of v1: a device's fields are not under `basic`,
/// and a request's are under `exactly`. Each value keeps its line.
void convert_beta_device_object(const Object& object, const ObjectSink& sink);

}  // namespace koord::kube
