#pragma once

#include "kube/api/meta.hpp"
#include "kube/api/resources.hpp"
#include "kube/api/taints.hpp"
#include "kube/release/release.hpp"

namespace koord::kube {

struct Node {
  struct Image {
    std::string name;
    std::int64_t bytes = 0;
  };

  Meta meta;
  bool unschedulable = false;
  std::vector<Taint> taints;
  /// The capacity, if the node gives no allocatable.
  ResourceList allocatable;
  /// One entry for each name of each image.
  std::vector<Image> images;
  ResourceList capacity;
  std::optional<WrittenVersion> kubelet_version;
  std::vector<std::string> declared_features;
  /// It is not in the cluster until a run adds it.
  bool planned = false;

  static Node decode(const doc::Field& object, Notes& notes);
};

}  // namespace koord::kube
