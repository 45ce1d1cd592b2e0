#pragma once

#include <future>
#include <map>
#include <mutex>

#include "health/model/report.hpp"
#include "health/sources/mount_probe.hpp"
#include "host/mount_table.hpp"

namespace koord::health {

class NodeView;

struct Filesystem {
  MountUsage usage;
  std::optional<Reading> failure;  // why there is no usage
};

/// Asks each filesystem for its usage at most once, however many checks want it. Safe in threads.
class FilesystemProbes {
 public:
  /// Returns by the node's deadline, with a result for each mount. `wanted` points into the node's mounts().
  std::vector<Filesystem> probe(NodeView& node, const std::vector<const host::Mount*>& wanted);

 private:
  using Results = std::map<const host::Mount*, Filesystem>;

  static Results probe_now(NodeView& node, const std::vector<const host::Mount*>& mounts);

  std::mutex mutex_;
  /// For each mount, the results of the call that was first to ask for it.
  std::map<const host::Mount*, std::shared_future<Results>> asked_;
};

}  // namespace koord::health
