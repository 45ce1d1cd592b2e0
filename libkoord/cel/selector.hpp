#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <variant>
#include <vector>

#include "base/quantity.hpp"
#include "cel/version.hpp"

namespace koord::cel {

/// `domain` is the part of a qualified name before the slash, or the driver's name if there is none.
struct Attribute {
  std::string domain;
  std::string name;
  std::variant<bool, std::int64_t, std::string, Version> value;
};

struct Capacity {
  std::string domain;
  std::string name;
  Quantity value;
};

struct Device {
  std::string driver;
  std::vector<Attribute> attributes;
  std::vector<Capacity> capacity;
  bool allows_multiple_allocations = false;
};

struct Expression;

/// A compiled device selector of a DeviceClass or a ResourceClaim. Cheap to copy, and safe to share among threads.
/// Follows k8s.io/dynamic-resource-allocation/cel/compile.go.
class Selector {
 public:
  /// Throws an Error without a place: bad_input for what the API server refuses, not_modelled for valid CEL
  /// that this library lacks. The caller decides whether that is a gap. A device has the field
  /// allowMultipleAllocations only where the server `shares_devices`.
  static Selector compile(std::string_view text, bool shares_devices);

  /// The error is what kube-scheduler reports after "CEL runtime error: ", such as "no such key: x".
  /// Throws bad_input past the cost limit. A call takes microseconds, so keep its answer for each device.
  tl::expected<bool, std::string> matches(const Device& device) const;

 private:
  explicit Selector(std::shared_ptr<const Expression> root) : root_(std::move(root)) {}

  std::shared_ptr<const Expression> root_;
};

}  // namespace koord::cel
