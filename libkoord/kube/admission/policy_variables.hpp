#pragma once

#include "cel/value.hpp"
#include "kube/admission/request_filter.hpp"

/// What the expressions of an admission policy see. What the input cannot tell is an unknown cel::Value.
namespace koord::kube {

cel::Value cel_value_of(const doc::Value& value);

/// `object`, `oldObject`, `request`, `namespaceObject` and `authorizer` for a manifest. `live` is the cluster's object,
/// if the request is an update and the input has all of that.
cel::Variables variables_of_manifest(const AdmissionRequest& request, const doc::Field& manifest,
                                     const doc::Field& live, const Inventory& inventory);

/// The same for a new pod that is past the mutating plugins. `written` is its manifest, or its template.
cel::Variables variables_of_pod(const Pod& pod, const doc::Field& written, const Inventory& inventory);

}  // namespace koord::kube
