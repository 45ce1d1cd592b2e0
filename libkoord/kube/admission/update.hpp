#pragma once

#include "kube/api/inventory.hpp"

/// What `kubectl apply` and the API server make of a manifest for an object that exists. Each function throws a
/// bad-input Error that names the field if the server would refuse the update. What the input cannot show, as when a
/// snapshot left a field out, is never refused.
namespace koord::kube {

/// For a kind that is decoded from its whole document. See patched_object().
doc::Document applied_over(const doc::Field& manifest, const doc::Field& live, std::string_view kind);

/// Completes the metadata of an object that was decoded from such a `document`. It has the manifest's uid, if any, so
/// that it still counts as part of the release.
void take_identity(Meta& updated, const Meta& manifest, const Meta& live, doc::Document document);

/// Both need `meta.document`. The result has `live` set.
Workload applied_over(const Workload& manifest, std::shared_ptr<const Workload> live, SpecPool& specs, Notes& notes);

/// The live pod, on its node, with what an update may change: labels, images and further tolerations.
Pod applied_over(const Pod& manifest, const Pod& live, SpecPool& specs);

/// The live claim, still bound. A larger size becomes its `expands_to`.
VolumeClaim applied_over(const VolumeClaim& manifest, const VolumeClaim& live);

/// Refuses a claim that is to grow although its StorageClass does not allow that.
void check_expansions(const Inventory& inventory);

}  // namespace koord::kube
