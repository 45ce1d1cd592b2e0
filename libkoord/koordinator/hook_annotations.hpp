#pragma once

#include <map>

#include "koordinator/annotation.hpp"
#include "koordinator/keys.hpp"

/// The annotations on a pod that koordlet's hooks RDMADeviceInject and OOMScoreAdj read. They follow device_share.go
/// and constants.go in Koordinator's apis/extension.
namespace koord::koordinator {

/// As sysfs names a function: "0000:1f:00.2".
bool is_pci_address(std::string_view text);

/// The RDMA part of the annotation that DeviceAllocations reads.
struct RdmaAllocations {
  static constexpr std::string_view key = annotation::device_allocated;

  /// Of each device's virtual functions, or of the device itself if the pod has none of those.
  std::vector<std::string> pci_addresses;

  static RdmaAllocations decode(const doc::Field& root);
  bool operator==(const RdmaAllocations&) const = default;
};

/// The oom_score_adj of all a pod's containers. The annotation is a bare number.
struct OomScoreAdj {
  static constexpr std::string_view key = annotation::oom_score_adj;

  std::int64_t score = 0;

  /// Throws a bad-input Error.
  static OomScoreAdj parse(std::string_view text);
  bool operator==(const OomScoreAdj&) const = default;
};

/// The oom_score_adj of containers by name, which counts before the pod's.
struct OomScoreAdjSpec {
  static constexpr std::string_view key = annotation::oom_score_adj_spec;

  std::map<std::string, std::int64_t, std::less<>> containers;

  static OomScoreAdjSpec decode(const doc::Field& root);
  bool operator==(const OomScoreAdjSpec&) const = default;
};

}  // namespace koord::koordinator
