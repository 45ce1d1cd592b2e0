// Gives a pod's containers the RDMA devices that the scheduler allocated.
// Follows koordlet's runtimehooks/hooks/rdma/rdma.go.

#include "hook/gates/hooks.hpp"

namespace koord::hook {

void rdma_device_inject(const Context& context, Desired& desired) {
  if (context.level != Level::container) return;
  const koordinator::RdmaAllocations* rdma = context.pod->rdma.get();
  if (rdma == nullptr || rdma->pci_addresses.empty()) return;
  desired.set(desired.rdma_functions, rdma->pci_addresses, "the device-allocated annotation");
}

}  // namespace koord::hook
