// Follows koordlet's runtimehooks/hooks/rdma/rdma.go.

#include "hook/plan/rdma_devices.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "host/root.hpp"

namespace koord::hook {
namespace {

Expected<Device> infiniband_device(const TargetNode& target, const std::string& name) {
  const std::string path = "/dev/infiniband/" + name;
  if (target.is_assumed) return Device{path};
  struct stat status{};
  if (::stat(target.paths.locate("", path).c_str(), &status) != 0) return system_error(path, errno);
  if (!S_ISCHR(status.st_mode)) return system_error(path, ENODEV);
  return Device{path, major(status.st_rdev), minor(status.st_rdev)};
}

Expected<Device> verbs_device(const TargetNode& target, const std::string& pci_address) {
  if (target.is_assumed) return infiniband_device(target, fmt::format("<uverbs of {}>", pci_address));
  const std::string directory =
      fmt::format("{}/bus/pci/devices/{}/infiniband_verbs", target.switch_files.sys, pci_address);
  const Expected<std::vector<std::string>> names = host::list_directory(directory);
  if (!names || names->empty()) return system_error("the PCI function " + pci_address, ENODEV);
  return infiniband_device(target, names->front());
}

}  // namespace

void find_rdma_devices(const TargetNode& target, const Pod& pod, Desired& desired, Diagnostics& diagnostics) {
  if (!desired.rdma_functions) return;
  const auto& [addresses, hook, reason] = *desired.rdma_functions;
  std::vector<Expected<Device>> found = {infiniband_device(target, "rdma_cm")};
  for (const std::string& address : addresses) found.push_back(verbs_device(target, address));
  for (const Expected<Device>& device : found) {
    if (device) {
      desired.devices.push_back({*device, hook, reason});
      continue;
    }
    diagnostics.insert({Diagnostic::Kind::problem, Subject::of(pod).text, std::string(hook),
                        "cannot find an RDMA device: " + device.error().text()});
    desired.devices.clear();
    return;
  }
}

}  // namespace koord::hook
