#pragma once

#include <map>

#include "doc/field.hpp"
#include "health/model/allocation.hpp"
#include "host/root.hpp"
#include "kube/api/notes.hpp"

namespace koord::health {

/// Picks one node and its pods out of Kubernetes objects, counting requests as the simulator does. Of two objects with
/// one name the later wins. A malformed one throws a bad-input Error.
class AllocationBuilder {
 public:
  /// Builders that share `notes` warn of a doubtful value only once between them.
  explicit AllocationBuilder(kube::Notes& notes) : notes_(notes) {}

  void add_node(const doc::Field& object);
  void add_pod(const doc::Field& object);

  std::vector<std::string> node_names() const;
  /// Pods that name no node are pending, and so left out, unless the input is manifests of which none names a node.
  Allocation build(const std::string& node) const;

 private:
  struct Entry {
    std::string node;
    Allocation::Pod pod;
    bool is_manifest = false;
    bool finished = false;
  };

  kube::Notes& notes_;
  std::map<std::string, Allocation> nodes_;  // without their pods
  std::map<std::string, Entry> pods_;
};

/// What a kubelet with this KubeletConfiguration reports as allocatable. It does not serve its Node.
Allocation::Amounts allocatable_under(const doc::Field& kubelet_config, const host::Root& root);

}  // namespace koord::health
