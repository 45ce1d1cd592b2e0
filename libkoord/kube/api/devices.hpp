#pragma once

#include <map>
#include <memory>
#include <variant>

#include "kube/api/meta.hpp"
#include "kube/api/node_affinity.hpp"
#include "kube/api/object_list.hpp"
#include "kube/api/taints.hpp"

/// Dynamic resource allocation: resource.k8s.io/v1, with the fields of all known releases. A field that is still alpha
/// in the newest is noted in `unmodelled`, and is an error only once a pending pod's claim depends on it.
namespace koord::kube {

/// By name, as it is written.
using NamedAmounts = std::map<std::string, Quantity>;
/// By the name of the counter set.
using CounterSets = std::map<std::string, NamedAmounts>;

/// A request for deviceclass.resource.kubernetes.io/NAME is for devices of the class NAME.
constexpr std::string_view device_class_resource_prefix = "deviceclass.resource.kubernetes.io/";

constexpr int most_devices_for_a_claim = 32;

struct CelSource {
  std::string expression;
  Place place;
};

struct DeviceClass {
  Meta meta;
  std::vector<CelSource> selectors;
  /// The extended resource that its devices serve, or empty.
  std::string extended_resource;

  static DeviceClass decode(const doc::Field& object, Notes& notes);
};

/// The nodes that can use a slice or a device. With neither member, all can.
struct DeviceNodes {
  std::string name;
  std::optional<NodeSelector> selector;
};

struct DeviceCapacity {
  /// The amounts that a request for a shared device may take.
  struct RequestPolicy {
    std::optional<Quantity> by_default, min, max, step;
    std::vector<Quantity> valid_values;  // ascending
  };

  /// As it is written, which is how requests name it.
  std::string name;
  Quantity value;
  RequestPolicy policy;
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
  std::vector<DeviceCapacity> capacity;
  /// Only those with the effect NoSchedule or NoExecute, as the others do nothing.
  std::vector<Taint> taints;
  CounterSets consumed_counters;
  /// Its own, if its slice has perDeviceNodeSelection.
  std::optional<DeviceNodes> nodes;
  bool allows_multiple_allocations = false;
  bool has_binding_conditions = false;
  bool binds_to_node = false;
  std::string unmodelled;

  /// Or null.
  const AttributeValue* find_attribute(std::string_view qualified_name) const;
};

/// "domain/name" for an attribute or a capacity. One that is written without a domain has its driver's.
std::string qualified_device_name(std::string_view name, std::string_view driver);

struct ResourceSlice {
  Meta meta;
  std::string driver;
  std::string pool;
  std::int64_t generation = 0;
  std::int64_t slices_in_pool = 1;
  /// Absent if each device has its own.
  std::optional<DeviceNodes> nodes;
  std::vector<Device> devices;
  CounterSets shared_counters;

  static ResourceSlice decode(const doc::Field& object, Notes& notes);
  /// Empty unless the whole slice is of one node.
  std::string_view node_name() const { return nodes ? std::string_view(nodes->name) : std::string_view(); }
  const DeviceNodes& nodes_of(const Device& device) const { return nodes ? *nodes : *device.nodes; }
};

struct DeviceTaintRule {
  Meta meta;
  /// An empty one matches any.
  std::string driver, pool, device;
  /// Absent if its effect does nothing.
  std::optional<Taint> taint;
  /// It also selects by a class or by CEL, as the alpha API of 1.33 and 1.34 could.
  std::optional<Place> unmodelled;

  static DeviceTaintRule decode(const doc::Field& object, Notes& notes);
};

/// A device's own, and those of the rules that select it.
std::vector<Taint> taints_of(const ResourceSlice& slice, const Device& device,
                             const ObjectList<DeviceTaintRule>& rules);

struct DeviceRequest {
  struct Choice {
    std::string name;  // "request", or "request/subrequest"
    std::string device_class;
    std::vector<CelSource> selectors;
    bool wants_all = false;
    std::int64_t count = 1;
    bool admin_access = false;
    Tolerations tolerations;
    NamedAmounts capacity;
  };

  std::string name;
  /// The one of `exactly`, or those of `firstAvailable`.
  std::vector<Choice> choices;
  bool has_alternatives = false;
};

struct DeviceConstraint {
  std::vector<std::string> requests;  // none means all
  std::string attribute;
  /// The devices must differ in the attribute, and not agree.
  bool is_distinct = false;
};

struct DeviceClaimSpec {
  std::vector<DeviceRequest> requests;
  std::vector<DeviceConstraint> constraints;
};

struct DeviceAllocation {
  struct Result {
    std::string request, driver, pool, device;
    bool admin_access = false;
    /// Set if the claim has only a share of the device.
    std::optional<NamedAmounts> consumed_capacity;
    /// Those of its request.
    Tolerations tolerations;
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
