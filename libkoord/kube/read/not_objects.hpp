#pragma once

#include "kube/read/objects.hpp"

/// What is given in place of Kubernetes objects by mistake, and would otherwise be passed over.
namespace koord::kube {

/// Throws a bad-input Error that says, as far as can be told, what a document without a kind is.
[[noreturn]] void refuse_document_without_kind(const doc::Field& document);

/// Refuses the API server's replies that hold no object, a source that has yet to be rendered, and a manifest of a kind
/// or a version that Kubernetes does not have.
void refuse_if_not_an_object(const Object& object);

}  // namespace koord::kube
