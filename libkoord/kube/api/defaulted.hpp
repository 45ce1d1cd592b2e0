#pragma once

#include "doc/field.hpp"

namespace koord::kube {

/// An object as the API server has it after decoding it: defaults filled in, empty members dropped, and amounts in
/// their canonical form. That is done for pod templates, workloads, Services and claims. In any other kind only null
/// members go.
doc::Document defaulted(const doc::Field& object, std::string_view kind);

}  // namespace koord::kube
