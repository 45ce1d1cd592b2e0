#include "kube/api/devices.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace koord::kube {
namespace {

std::vector<CelSource> decode_selectors(const doc::Field& list) {
  return doc::decode_each(list, [](const doc::Field& selector) {
    const doc::Field expression = selector["cel"]["expression"];
    return CelSource{std::string(expression.string()), expression.place()};
  });
}

std::string qualified(std::string_view name, std::string_view driver) {
  return name.find('/') == std::string_view::npos ? fmt::format("{}/{}", driver, name) : std::string(name);
}

Device::AttributeValue decode_attribute(const doc::Field& field) {
  if (field.members().size() != 1) field.fail("needs exactly one of string, int, bool and version");
  if (field["bool"]) return field["bool"].boolean();
  if (field["int"]) return field["int"].integer();
  if (field["version"]) return Device::VersionText{field["version"].text()};
  return field["string"].text();
}

bool is_set(const doc::Field& field) {
  return field.value().is_container() ? !field.value().children().empty() : field && field.value().text() != "false";
}

Device decode_device(const doc::Field& field, std::string_view driver) {
  Device device{std::string(field["name"].string())};
  for (const doc::Field member : field.members()) {
    const std::string_view key = member.key();
    if (key != "name" && key != "attributes" && key != "capacity" && is_set(member)) device.unmodelled = key;
  }
  for (const doc::Field attribute : field["attributes"].members()) {
    device.attributes.emplace_back(qualified(attribute.key(), driver), decode_attribute(attribute));
  }
  for (const doc::Field capacity : field["capacity"].members()) {
    device.capacity.emplace_back(qualified(capacity.key(), driver), capacity["value"].quantity());
  }
  return device;
}

DeviceRequest::Choice decode_choice(const doc::Field& field, std::string name, DeviceClaimSpec& spec) {
  if (field["capacity"]) spec.unmodelled = field["capacity"].place();
  const bool wants_all = field["allocationMode"].choice({"ExactCount", "All"}, 0) == 1;
  if (wants_all && field["count"].integer(0) != 0) field["count"].fail("may not be set with allocationMode: All");
  return {std::move(name),
          std::string(field["deviceClassName"].string()),
          decode_selectors(field["selectors"]),
          wants_all,
          std::max<std::int64_t>(1, field["count"].integer_in(0, INT64_MAX, 1)),
          field["adminAccess"].boolean(false)};
}

DeviceRequest decode_request(const doc::Field& field, DeviceClaimSpec& spec) {
  DeviceRequest request{std::string(field["name"].string())};
  if (static_cast<bool>(field["exactly"]) != field["firstAvailable"].items().empty()) {
    field.fail("needs either exactly or firstAvailable");
  }
  if (field["exactly"]) request.choices.push_back(decode_choice(field["exactly"], request.name, spec));
  if (field["firstAvailable"].items().size() > 8) field["firstAvailable"].fail("may have at most 8 items");
  for (const doc::Field choice : field["firstAvailable"].items()) {
    request.choices.push_back(decode_choice(choice, fmt::format("{}/{}", request.name, choice["name"].string()), spec));
  }
  return request;
}

bool names_request(const DeviceClaimSpec& spec, std::string_view name) {
  return std::any_of(spec.requests.begin(), spec.requests.end(), [&](const DeviceRequest& request) {
    return request.name == name || std::any_of(request.choices.begin(), request.choices.end(),
                                               [&](const auto& choice) { return choice.name == name; });
  });
}

std::shared_ptr<const DeviceClaimSpec> decode_claim_spec(const doc::Field& field) {
  const doc::Field devices = field["devices"];
  auto spec = std::make_shared<DeviceClaimSpec>();
  if (devices["requests"].items().size() > 32) devices["requests"].fail("may have at most 32 items");
  for (const doc::Field request : devices["requests"].items()) spec->requests.push_back(decode_request(request, *spec));
  for (const doc::Field constraint : devices["constraints"].items()) {
    if (constraint["distinctAttribute"]) {
      spec->unmodelled = constraint["distinctAttribute"].place();
      continue;
    }
    for (const doc::Field name : constraint["requests"].items()) {
      if (!names_request(*spec, name.string())) name.fail("names no request of this claim");
    }
    const doc::Field attribute = constraint["matchAttribute"];
    if (attribute.string().find('/') == std::string_view::npos) attribute.fail("needs a domain: gpu.example.com/numa");
    spec->constraints.push_back({constraint["requests"].strings(), attribute.text()});
  }
  return spec;
}

}  // namespace

DeviceClass DeviceClass::decode(const doc::Field& object, Notes& notes) {
  return {decode_meta(object, "DeviceClass", notes), decode_selectors(object["spec"]["selectors"])};
}

ResourceSlice ResourceSlice::decode(const doc::Field& object, Notes& notes) {
  const doc::Field spec = object["spec"], pool = spec["pool"];
  ResourceSlice slice{decode_meta(object, "ResourceSlice", notes), std::string(spec["driver"].string()),
                      std::string(pool["name"].string()),          pool["generation"].integer(0),
                      pool["resourceSliceCount"].integer(1),       spec["nodeName"].text(),
                      NodeSelector::decode(spec["nodeSelector"])};
  const int ways = !slice.node_name.empty() + slice.node_selector.has_value() + spec["allNodes"].boolean(false) +
                   spec["perDeviceNodeSelection"].boolean(false);
  if (ways != 1) spec.fail("needs exactly one of nodeName, nodeSelector and allNodes");
  for (const doc::Field device : spec["devices"].items()) slice.devices.push_back(decode_device(device, slice.driver));
  return slice;
}

ResourceClaim ResourceClaim::decode(const doc::Field& object, Notes& notes) {
  ResourceClaim claim{decode_meta(object, "ResourceClaim", notes), decode_claim_spec(object["spec"])};
  if (const doc::Field allocation = object["status"]["allocation"]) {
    const auto decode_result = [](const doc::Field& result) {
      return DeviceAllocation::Result{result["request"].text(), result["driver"].text(), result["pool"].text(),
                                      result["device"].text(), result["adminAccess"].boolean(false)};
    };
    claim.allocation = {doc::decode_each(allocation["devices"]["results"], decode_result),
                        NodeSelector::decode(allocation["nodeSelector"])};
  }
  for (const doc::Field user : object["status"]["reservedFor"].items()) {
    const std::string resource = user["resource"].text();
    claim.reserved_for.push_back((resource == "pods" ? "" : resource + "/") + user["name"].text());
  }
  return claim;
}

ResourceClaimTemplate ResourceClaimTemplate::decode(const doc::Field& object, Notes& notes) {
  return {decode_meta(object, "ResourceClaimTemplate", notes), decode_claim_spec(object["spec"]["spec"])};
}

}  // namespace koord::kube
