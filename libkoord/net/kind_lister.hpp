#pragma once

#include "kube/read/objects.hpp"
#include "kube/write/snapshot_kinds.hpp"
#include "net/api_client.hpp"

namespace koord::net {

/// Reads one kind after another from a server.
class KindLister {
 public:
  /// Asks the server which groups it has. The client must outlive it.
  KindLister(ApiClient& api, int page_size);

  /// A kind that the server does not have has no objects.
  void list(const kube::SnapshotKind& kind, const kube::ObjectSink& sink);
  /// The apiVersion under which the server has the kind, or nothing.
  std::optional<std::string> served_version(const kube::SnapshotKind& kind);
  /// Of all objects of the kind, whatever its selectors are.
  static std::string path_of(const kube::SnapshotKind& kind, const std::string& api_version);

 private:
  struct GroupVersion {
    std::string group;
    std::string version;
  };

  std::vector<std::string> versions_to_try(const kube::SnapshotKind& kind) const;
  bool is_absent(const kube::SnapshotKind& kind, const std::string& api_version);

  ApiClient& api_;
  int page_size_;
  std::vector<GroupVersion> served_;
};

}  // namespace koord::net
