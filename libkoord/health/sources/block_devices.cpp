#include "health/sources/block_devices.hpp"

#include <filesystem>

#include "health/sources/node_view.hpp"

namespace koord::health {
namespace {

/// `link` leads to the device's directory in sysfs. A partition's lies in that of its disk.
void add_device_and_those_below(const std::filesystem::path& link, std::set<std::string>& names) {
  std::error_code error;
  const std::filesystem::path directory = std::filesystem::canonical(link, error);
  if (error) return;
  const bool is_new = names.insert(directory.filename()).second;
  if (!is_new) return;
  if (std::filesystem::exists(directory / "partition", error))
    add_device_and_those_below(directory.parent_path(), names);
  for (const std::string& name : host::list_directory(directory / "slaves").value_or(std::vector<std::string>())) {
    add_device_and_those_below(directory / "slaves" / name, names);
  }
}

void add_devices_of_mount(const NodeView& node, const host::Mount& mount, std::set<std::string>& names) {
  add_device_and_those_below(node.root().path(fmt::format("/sys/dev/block/{}:{}", mount.major, mount.minor)), names);
  // btrfs has a device number of its own making, and a device that has failed may be gone from sysfs.
  constexpr std::string_view dev = "/dev/";
  if (!mount.source.starts_with(dev)) return;
  const std::string name = mount.source.substr(dev.size());
  add_device_and_those_below(node.root().path("/sys/class/block/" + name), names);
  names.insert(name);
}

}  // namespace

BlockDeviceUse read_block_device_use(NodeView& node) {
  BlockDeviceUse use;
  for (const host::Mount& mount : node.mounts()) {
    if (holds_node_data(mount)) add_devices_of_mount(node, mount, use.with_node_data);
    if (is_pod_volume(mount)) add_devices_of_mount(node, mount, use.with_pod_volumes);
  }
  return use;
}

}  // namespace koord::health
