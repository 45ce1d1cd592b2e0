#pragma once

#include "kube/history/history.hpp"
#include "net/kind_lister.hpp"
#include "net/snapshot.hpp"

namespace koord::net {

/// What a cluster held, and what changed in it for some time.
struct WatchedCluster {
  kube::History history;
  /// In seconds since 1970.
  std::int64_t start, end;
  /// Why it ended before its time, unless that was for a signal. The history is whole up to `end`.
  std::optional<Error> failure;
  /// How often the server had forgotten changes of pods that were not yet read.
  std::size_t gaps = 0;
};

/// Lists the kinds that a recording has, but for the `skipped` resources, and then follows the changes until
/// `options.watch` is over, or SIGINT or SIGTERM comes. It throws only if it cannot begin.
WatchedCluster watch_cluster(const SnapshotOptions& options, KindLister& lister,
                             const std::vector<std::string>& skipped);

}  // namespace koord::net
