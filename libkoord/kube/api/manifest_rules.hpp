#pragma once

#include "doc/field.hpp"

namespace koord::kube {

/// The API server's refusals of a manifest that neither the schema nor a decoder makes: mounts, probes, restart
/// policies and the like. It follows pkg/apis/{core,apps,batch}/validation. `object` has passed check_fields.
void check_manifest_rules(const doc::Field& object, std::string_view kind);

}  // namespace koord::kube
