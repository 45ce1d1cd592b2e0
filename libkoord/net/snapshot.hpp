#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "net/kube_access.hpp"

namespace koord::net {

constexpr std::chrono::hours longest_watch(365 * 24);

struct SnapshotOptions {
  KubeAccess kube;
  std::string output_file = "-";
  /// Resources to leave out. Each entry may name several, with commas between them.
  std::vector<std::string> skip;
  /// Annotations whose keys start with one of these are kept too.
  std::vector<std::string> annotation_prefixes;
  std::int64_t page_size = 500;
  /// Unless it is zero, the snapshot is a recording of this much time.
  Duration watch{};
};

struct SnapshotSummary {
  struct Count {
    std::string_view resource;
    std::size_t objects = 0;
  };

  std::string server;
  /// Of the resources that have objects.
  std::vector<Count> counts;
  std::vector<std::string> skipped;
  /// What ended a recording before its time. The file is whole, and has what happened until then.
  std::optional<Error> failure;
  /// How often a recording had to list the pods again, and so may lack some that lived only briefly.
  std::size_t gaps = 0;
};

/// Lists all that scheduling depends on, and writes it as one List in JSON. After an Error, a file is as it was, and
/// what went to a pipe is empty or is not valid JSON.
SnapshotSummary take_snapshot(const SnapshotOptions& options);

}  // namespace koord::net
