#pragma once

#include "doc/field.hpp"
#include "hook/model/pod.hpp"

namespace koord::hook {

/// The hooks' view of a Pod object. Throws what kube's decoder throws. A malformed annotation does not throw.
Pod read_pod(const doc::Field& object);

/// For a server's list, which is not the operator's to correct: what would be thrown becomes the pod's fault.
Pod read_listed_pod(const doc::Field& object);

}  // namespace koord::hook
