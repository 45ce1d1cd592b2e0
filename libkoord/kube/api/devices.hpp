#pragma once

#include <memory>
#include <variant>

#include "kube/api/meta.hpp"
#include "kube/api/node_affinity.hpp"

/// Dynamic resource allocation: resource.k8s.io/v1. A feature that 1.34 has behind a gate that is off is noted in
/// `unmodelled`, and is an error only once a pending pod's claim depends on it.
namespace koord::kube {

struct CelSource {
  std::string expression;
  Place place;
};

struct DeviceClass {
  Meta meta;
  std::vector<CelSource> selectors;

  static DeviceClass decode(const doc::Field& object, Notes& notes);
};

struct Device {
  struct VersionText {
    std::string text;
    bool operator==(const VersionText&) const = default;
  };
  using AttributeValue = std::variant<bool, std::int64_t, std::string, VersionText>;

  std::string name;
  /// Names are "domain/name": one that was written without a domain has its driver's.
  std::vector<std::pair<std::string, AttributeValue>> attributes;
  std::vector<std::pair<std::string, Quantity>> capacity;
  std::string unmodelled;
};

struct ResourceSlice {
  Meta meta;
  std::string driver;
  std::string pool;
  std::int64_t generation = 0;
  std::int64_t slices_in_pool = 1;
  /// With neither, it reaches all nodes.
  std::string node_name;
  std::optional<NodeSelector> node_selector;
  std::vector<Device> devices;

  static ResourceSlice decode(const doc::Field& object, Notes& notes);
};

struct DeviceRequest {
  struct Choice {
    std::string name;  // "request", or "request/subrequest"
    std::string device_class;
    std::vector<CelSource> selectors;
    bool wants_all = false;
    std::int64_t count = 1;
    bool admin_access = false;
  };

  std::string name;
  /// The one of `exactly`, or those of `firstAvailable`.
  std::vector<Choice> choices;
};

struct DeviceConstraint {
  std::vector<std::string> requests;  // none means all
  std::string attribute;
};

struct DeviceClaimSpec {
  std::vector<DeviceRequest> requests;
  std::vector<DeviceConstraint> constraints;
  std::optional<Place> unmodelled;
};

struct DeviceAllocation {
  struct Result {
    std::string request, driver, pool, device;
    bool admin_access = false;
  };

  std::vector<Result> results;
  std::optional<NodeSelector> nodes;
};

struct ResourceClaim {
  Meta meta;
  std::shared_ptr<const DeviceClaimSpec> spec;
  std::optional<DeviceAllocation> allocation;
  /// The names of the pods that use it. Anything else that does is "resource/name".
  std::vector<std::string> reserved_for;

  static ResourceClaim decode(const doc::Field& object, Notes& notes);
};

struct ResourceClaimTemplate {
  Meta meta;
  std::shared_ptr<const DeviceClaimSpec> spec;

  static ResourceClaimTemplate decode(const doc::Field& object, Notes& notes);
};

}  // namespace koord::kube
