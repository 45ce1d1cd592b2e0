// These are the files that the kubelet counts as a pod's ephemeral storage: see calcEphemeralStorage in
// pkg/kubelet/stats/helper.go.

#include "health/sources/pod_files.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "health/sources/node_view.hpp"
#include "host/pod_logs.hpp"

namespace koord::health {
namespace {

/// By "namespace/name".
using BytesByPod = std::map<std::string, std::uint64_t>;

/// The directory in which an overlay keeps what is written to it, if the mount is one.
std::optional<std::string> upper_directory_of(const host::Mount& mount) {
  constexpr std::string_view key = "upperdir=";
  for (const std::string_view option : split(mount.super_options, ",")) {
    if (option.starts_with(key)) return std::string(option.substr(key.size()));
  }
  return std::nullopt;
}

/// Measures pods' directories on one filesystem. It has its own copy of all that it needs, as a read may block.
class PodFileMeter {
 public:
  PodFileMeter(NodeView& node, host::Mount filesystem)
      : root_(node.root()), mounts_(node.mounts()), filesystem_(std::move(filesystem)) {
    for (const host::Mount& mount : mounts_) mount_paths_.insert(root_.path(mount.point));
  }

  BytesByPod operator()() const {
    BytesByPod bytes;
    for (const host::LoggingPod& pod : host::list_pods_with_logs(root_.path(host::pod_logs_directory))) {
      bytes[pod.ns + "/" + pod.name] +=
          measure(fmt::format("/var/lib/kubelet/pods/{}/volumes/kubernetes.io~empty-dir", pod.uid)) +
          measure(fmt::format("{}/{}_{}_{}", host::pod_logs_directory, pod.ns, pod.name, pod.uid));
    }
    for (const host::LoggingContainer& container :
         host::list_containers_with_logs(root_.path(host::container_logs_directory))) {
      // This is where containerd mounts a container's files.
      const std::string ending = "/" + container.id + "/rootfs";
      for (const host::Mount& mount : mounts_) {
        const std::optional<std::string> upper =
            mount.point.ends_with(ending) ? upper_directory_of(mount) : std::nullopt;
        if (upper) bytes[container.ns + "/" + container.pod] += measure(*upper);
      }
    }
    return bytes;
  }

 private:
  /// A pod may have millions of files, so only the first are counted. No other mount is touched, as it may hang.
  std::uint64_t measure(const std::string& directory) const {
    constexpr int most_files = 1000;
    constexpr std::uint64_t block_bytes = 512;
    const host::Mount* holder = mount_holding(directory, mounts_);
    if (holder == nullptr || holder->major != filesystem_.major || holder->minor != filesystem_.minor) return 0;
    std::uint64_t bytes = 0;
    std::error_code error;
    std::filesystem::recursive_directory_iterator file(root_.path(directory), error);
    for (int files = 0; files < most_files && !error && file != end(file); ++files) {
      struct stat status{};
      if (mount_paths_.contains(file->path())) {
        file.disable_recursion_pending();
      } else if (::lstat(file->path().c_str(), &status) == 0) {
        bytes += status.st_blocks * block_bytes;
        // The iterator would otherwise look at what a link leads to.
        if (!S_ISDIR(status.st_mode)) file.disable_recursion_pending();
      }
      file.increment(error);
    }
    return bytes;
  }

  host::Root root_;
  std::vector<host::Mount> mounts_;
  host::Mount filesystem_;
  std::set<std::string> mount_paths_;
};

}  // namespace

std::string name_owner_of_space(NodeView& node, const host::Mount& mount, double used_bytes) {
  if (may_have_server(mount)) return "";
  const BytesByPod bytes = read_if_quick<BytesByPod>(node, "pods' files on " + mount.point, PodFileMeter(node, mount))
                               .value_or(BytesByPod());
  const auto largest = std::ranges::max_element(bytes, {}, &BytesByPod::value_type::second);
  if (largest == bytes.end() || !is_to_blame(largest->second, used_bytes)) return "";
  return fmt::format("; pod {} takes at least {}", largest->first,
                     approximate_bytes(static_cast<std::int64_t>(largest->second)));
}

}  // namespace koord::health
