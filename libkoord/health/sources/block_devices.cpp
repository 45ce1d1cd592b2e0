#include "health/sources/block_devices.hpp"

#include <filesystem>

#include "base/text.hpp"
#include "health/sources/node_view.hpp"
#include "host/proc_text.hpp"

namespace koord::health {
namespace {

/// `link` leads to the device's directory in sysfs. A partition's lies in that of its disk.
void add_device_and_those_below(const std::filesystem::path& link, std::set<std::string>& names) {
  std::error_code error;
  const std::filesystem::path directory = std::filesystem::canonical(link, error);
  if (error) return;
  const bool is_new = names.insert(directory.filename()).second;
  if (!is_new) return;
  if (std::filesystem::exists(directory / "partition", error)) {
    add_device_and_those_below(directory.parent_path(), names);
  }
  // An NVMe namespace lists its paths, such as nvme0c1n1, apart.
  for (const char* parts : {"slaves", "multipath"}) {
    for (const std::string& name : host::list_directory(directory / parts).value_or(std::vector<std::string>())) {
      add_device_and_those_below(directory / parts / name, names);
    }
  }
}

/// A device that has failed may be gone from sysfs, so its own name counts in any case.
void add_device_at(const NodeView& node, std::string_view path, std::set<std::string>& names) {
  constexpr std::string_view dev = "/dev/";
  if (!path.starts_with(dev)) return;
  const std::string name(path.substr(dev.size()));
  add_device_and_those_below(node.root().path("/sys/class/block/" + name), names);
  names.insert(name);
}

std::string sysfs_link_of(const host::Mount& mount) {
  return fmt::format("/sys/dev/block/{}:{}", mount.major, mount.minor);
}

/// The directory in sysfs that lists the devices of a btrfs filesystem (fs/btrfs/sysfs.c). The mount names only one.
std::optional<std::string> find_btrfs_devices(const NodeView& node, const host::Mount& mount) {
  if (mount.type != "btrfs") return std::nullopt;
  const std::string source = std::filesystem::path(mount.source).filename();
  for (const std::string& filesystem : node.list("/sys/fs/btrfs")) {
    const std::string devices = fmt::format("/sys/fs/btrfs/{}/devices/", filesystem);
    for (const std::string& name :
         host::list_directory(node.root().path(devices)).value_or(std::vector<std::string>())) {
      const std::string mapped_name = node.root().read(devices + name + "/dm/name").value_or("");
      if (name == source || trim(mapped_name) == source) return devices;
    }
  }
  return std::nullopt;
}

std::set<std::string> devices_of_mount(const NodeView& node, const host::Mount& mount) {
  std::set<std::string> names;
  add_device_and_those_below(node.root().path(sysfs_link_of(mount)), names);
  // btrfs has a device number of its own making. A raw block volume is a mount of the device's file.
  add_device_at(node, mount.type == "devtmpfs" ? "/dev" + mount.root : mount.source, names);
  if (const std::optional<std::string> devices = find_btrfs_devices(node, mount)) {
    for (const std::string& name : node.list(*devices))
      add_device_and_those_below(node.root().path(*devices + name), names);
  }
  return names;
}

/// From ".../pods/UID/volumes/...", or a raw volume's ".../volumeDevices/NAME/dev/UID".
std::optional<std::string> pod_uid_of_volume(const host::Mount& mount) {
  const std::vector<std::string_view> parts = split(mount.point, "/");
  for (std::size_t i = 0; i + 2 < parts.size(); ++i) {
    if (parts[i] == "pods" && parts[i + 2].starts_with("volume")) return std::string(parts[i + 1]);
    if (parts[i] == "volumeDevices" && parts[i + 2] == "dev") return std::string(parts.back());
  }
  return std::nullopt;
}

}  // namespace

BlockDeviceUse read_block_device_use(NodeView& node) {
  BlockDeviceUse use;
  bool has_found_one = false;
  bool has_missed_one = false;
  for (const host::Mount& mount : node.mounts()) {
    // An overlay has no device of its own. Those of its layers are mounted too.
    if (is_in_memory(mount) || mount.type == "overlay") continue;
    if (holds_node_data(mount, node.mounts())) {
      use.with_node_data.merge(devices_of_mount(node, mount));
      const bool is_in_sysfs = node.root().exists(sysfs_link_of(mount)) || find_btrfs_devices(node, mount);
      has_found_one = has_found_one || is_in_sysfs;
      has_missed_one = has_missed_one || (!is_in_sysfs && !may_have_server(mount));
    } else if (is_pod_volume(mount)) {
      for (const std::string& device : devices_of_mount(node, mount)) {
        std::optional<std::string>& uid = use.with_pod_volumes[device];
        if (!uid) uid = pod_uid_of_volume(mount);
      }
    }
  }
  use.is_complete = has_found_one && !has_missed_one;
  const std::string swaps = node.root().read("/proc/swaps").value_or("");
  for (const std::string_view line : split(swaps, "\n"))
    add_device_at(node, host::Words(line).next(), use.with_node_data);
  return use;
}

std::string block_device_name(const NodeView& node, const host::Mount& mount) {
  std::error_code is_missing;
  return std::filesystem::read_symlink(node.root().path(sysfs_link_of(mount)), is_missing).filename();
}

}  // namespace koord::health
