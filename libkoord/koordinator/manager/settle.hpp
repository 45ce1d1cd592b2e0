#pragma once

#include "kube/controllers/settle.hpp"

namespace koord::koordinator {

/// kube::settle() in a cluster that may have Koordinator. Its webhooks see the new pods, the nodes get their batch and
/// mid resources, and each Reservation gets its reserve pod. Without Koordinator's objects it does no more.
kube::Admitted settle(kube::Inventory& inventory, kube::SettleOptions options);

}  // namespace koord::koordinator
