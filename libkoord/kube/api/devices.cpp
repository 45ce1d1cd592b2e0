#include "kube/api/devices.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace koord::kube {
namespace {

std::vector<CelSource> decode_selectors(const doc::Field& list) {
  return doc::decode_each(list, [](const doc::Field& selector) {
    const doc::Field expression = selector["cel"]["expression"];
    return CelSource{std::string(expression.string()), expression.place()};
  });
}

NamedAmounts decode_named_amounts(const doc::Field& map) {
  NamedAmounts amounts;
  for (const doc::Field amount : map.members()) amounts.emplace(amount.key(), amount.quantity());
  return amounts;
}

CounterSets decode_counter_sets(const doc::Field& list, std::string_view name_key) {
  CounterSets sets;
  for (const doc::Field set : list.items()) {
    const auto [added, is_new] = sets.try_emplace(std::string(set[name_key].string()));
    if (!is_new) set[name_key].fail("is listed twice");
    for (const doc::Field counter : set["counters"].members()) {
      added->second.emplace(counter.key(), counter["value"].quantity());
    }
  }
  return sets;
}

std::optional<Effect> effect_on_devices(const doc::Field& effect) {
  if (effect.string() == "NoSchedule") return Effect::no_schedule;
  if (effect.string() == "NoExecute") return Effect::no_execute;
  return std::nullopt;
}

std::optional<Taint> decode_device_taint(const doc::Field& field) {
  const std::optional<Effect> effect = effect_on_devices(field["effect"]);
  if (!effect) return std::nullopt;
  return Taint{std::string(field["key"].string()), field["value"].text(), *effect};
}

Tolerations decode_device_tolerations(const doc::Field& list) {
  Tolerations tolerations;
  for (const doc::Field item : list.items()) {
    if (item["effect"].string("") != "None") tolerations.push_back(Toleration::decode(item));
  }
  return tolerations;
}

/// Nothing if the slice or the device names none. `others` counts the other ways that it has of naming them.
std::optional<DeviceNodes> decode_device_nodes(const doc::Field& field, int others) {
  DeviceNodes nodes{field["nodeName"].text(), NodeSelector::decode(field["nodeSelector"])};
  const int ways = !nodes.name.empty() + nodes.selector.has_value() + field["allNodes"].boolean(false);
  if (ways + others != 1) field.fail("needs exactly one of nodeName, nodeSelector and allNodes");
  if (nodes.selector && nodes.selector->terms.size() != 1) field["nodeSelector"].fail("needs exactly one term");
  return ways > 0 ? std::optional(std::move(nodes)) : std::nullopt;
}

DeviceCapacity decode_device_capacity(const doc::Field& field) {
  const auto amount_if_set = [](const doc::Field& amount) {
    return amount ? std::optional(amount.quantity()) : std::nullopt;
  };
  const doc::Field policy = field["requestPolicy"], range = policy["validRange"];
  if (range && !range["min"]) range["min"].fail("is missing");
  if (range["step"] && range["step"].quantity() <= Quantity()) range["step"].fail("must be greater than zero");
  return {std::string(field.key()),
          field["value"].quantity(),
          {amount_if_set(policy["default"]), amount_if_set(range["min"]), amount_if_set(range["max"]),
           amount_if_set(range["step"]),
           doc::decode_each(policy["validValues"], [](const doc::Field& value) { return value.quantity(); })}};
}

/// Nothing for a list of values.
std::optional<Device::AttributeValue> decode_attribute(const doc::Field& field) {
  if (field.members().size() != 1) field.fail("needs exactly one of string, int, bool and version");
  if (field["bool"]) return field["bool"].boolean();
  if (field["int"]) return field["int"].integer();
  if (field["version"]) return Device::VersionText{field["version"].text()};
  if (field.members()[0].type() == doc::Type::array) return std::nullopt;
  return field["string"].text();
}

bool is_set(const doc::Field& field) {
  return field.value().is_container() ? !field.value().children().empty() : field && field.value().text() != "false";
}

Device decode_device(const doc::Field& field, const ResourceSlice& slice) {
  Device device{.name = std::string(field["name"].string()),
                .consumed_counters = decode_counter_sets(field["consumesCounters"], "counterSet"),
                .nodes = decode_device_nodes(field, slice.nodes ? 1 : 0),
                .allows_multiple_allocations = field["allowMultipleAllocations"].boolean(false),
                .has_binding_conditions = !field["bindingConditions"].items().empty(),
                .binds_to_node = field["bindsToNode"].boolean(false)};
  for (const doc::Field member : field.members()) {
    const bool is_modelled =
        is_one_of(member.key(), {"name", "attributes", "capacity", "consumesCounters", "nodeName", "nodeSelector",
                                 "allNodes", "taints", "bindsToNode", "bindingConditions", "bindingFailureConditions",
                                 "allowMultipleAllocations"});
    if (!is_modelled && is_set(member)) device.unmodelled = member.key();
  }
  for (const doc::Field attribute : field["attributes"].members()) {
    if (std::optional<Device::AttributeValue> value = decode_attribute(attribute)) {
      device.attributes.emplace_back(qualified_device_name(attribute.key(), slice.driver), std::move(*value));
    } else {
      device.unmodelled = "an attribute that is a list";
    }
  }
  for (const doc::Field each : field["capacity"].members()) device.capacity.push_back(decode_device_capacity(each));
  for (const doc::Field item : field["taints"].items()) {
    if (std::optional<Taint> taint = decode_device_taint(item)) device.taints.push_back(std::move(*taint));
  }
  return device;
}

DeviceRequest::Choice decode_choice(const doc::Field& field, std::string name) {
  const bool wants_all = field["allocationMode"].choice({"ExactCount", "All"}, 0) == 1;
  if (wants_all && field["count"].integer(0) != 0) field["count"].fail("may not be set with allocationMode: All");
  return {std::move(name),
          std::string(field["deviceClassName"].string()),
          decode_selectors(field["selectors"]),
          wants_all,
          std::max<std::int64_t>(1, field["count"].integer_in(0, INT64_MAX, 1)),
          field["adminAccess"].boolean(false),
          decode_device_tolerations(field["tolerations"]),
          decode_named_amounts(field["capacity"]["requests"])};
}

DeviceRequest decode_request(const doc::Field& field) {
  DeviceRequest request{std::string(field["name"].string())};
  if (static_cast<bool>(field["exactly"]) != field["firstAvailable"].items().empty()) {
    field.fail("needs either exactly or firstAvailable");
  }
  if (field["exactly"]) request.choices.push_back(decode_choice(field["exactly"], request.name));
  if (field["firstAvailable"].items().size() > 8) field["firstAvailable"].fail("may have at most 8 items");
  for (const doc::Field choice : field["firstAvailable"].items()) {
    request.choices.push_back(decode_choice(choice, fmt::format("{}/{}", request.name, choice["name"].string())));
    request.has_alternatives = true;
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
  for (const doc::Field request : devices["requests"].items()) spec->requests.push_back(decode_request(request));
  for (const doc::Field constraint : devices["constraints"].items()) {
    for (const doc::Field name : constraint["requests"].items()) {
      if (!names_request(*spec, name.string())) name.fail("names no request of this claim");
    }
    const bool is_distinct = static_cast<bool>(constraint["distinctAttribute"]);
    const doc::Field attribute = constraint[is_distinct ? "distinctAttribute" : "matchAttribute"];
    if (attribute.string().find('/') == std::string_view::npos) attribute.fail("needs a domain: gpu.example.com/numa");
    spec->constraints.push_back({constraint["requests"].strings(), attribute.text(), is_distinct});
  }
  return spec;
}

DeviceAllocation::Result decode_allocation_result(const doc::Field& field) {
  DeviceAllocation::Result result{field["request"].text(), field["driver"].text(), field["pool"].text(),
                                  field["device"].text(), field["adminAccess"].boolean(false)};
  if (field["shareID"]) result.consumed_capacity = decode_named_amounts(field["consumedCapacity"]);
  result.tolerations = decode_device_tolerations(field["tolerations"]);
  return result;
}

}  // namespace

const Device::AttributeValue* Device::find_attribute(std::string_view qualified_name) const {
  for (const auto& [known, value] : attributes) {
    if (known == qualified_name) return &value;
  }
  return nullptr;
}

std::string qualified_device_name(std::string_view name, std::string_view driver) {
  return name.find('/') == std::string_view::npos ? fmt::format("{}/{}", driver, name) : std::string(name);
}

DeviceClass DeviceClass::decode(const doc::Field& object, Notes& notes) {
  return {decode_meta(object, "DeviceClass", notes), decode_selectors(object["spec"]["selectors"]),
          object["spec"]["extendedResourceName"].text()};
}

ResourceSlice ResourceSlice::decode(const doc::Field& object, Notes& notes) {
  const doc::Field spec = object["spec"], pool = spec["pool"];
  ResourceSlice slice{.meta = decode_meta(object, "ResourceSlice", notes),
                      .driver = std::string(spec["driver"].string()),
                      .pool = std::string(pool["name"].string()),
                      .generation = pool["generation"].integer(0),
                      .slices_in_pool = pool["resourceSliceCount"].integer(1),
                      .nodes = decode_device_nodes(spec, spec["perDeviceNodeSelection"].boolean(false) ? 1 : 0),
                      .shared_counters = decode_counter_sets(spec["sharedCounters"], "name")};
  for (const doc::Field device : spec["devices"].items()) slice.devices.push_back(decode_device(device, slice));
  return slice;
}

DeviceTaintRule DeviceTaintRule::decode(const doc::Field& object, Notes& notes) {
  const doc::Field selector = object["spec"]["deviceSelector"];
  DeviceTaintRule rule{decode_meta(object, "DeviceTaintRule", notes), selector["driver"].text(),
                       selector["pool"].text(), selector["device"].text(),
                       decode_device_taint(object["spec"]["taint"])};
  for (const doc::Field other : {selector["deviceClassName"], selector["selectors"]}) {
    if (is_set(other)) rule.unmodelled = other.place();
  }
  return rule;
}

std::vector<Taint> taints_of(const ResourceSlice& slice, const Device& device,
                             const ObjectList<DeviceTaintRule>& rules) {
  std::vector<Taint> taints = device.taints;
  for (const DeviceTaintRule& rule : rules) {
    const bool is_selected = (rule.driver.empty() || rule.driver == slice.driver) &&
                             (rule.pool.empty() || rule.pool == slice.pool) &&
                             (rule.device.empty() || rule.device == device.name);
    if (is_selected && rule.taint) taints.push_back(*rule.taint);
  }
  return taints;
}

ResourceClaim ResourceClaim::decode(const doc::Field& object, Notes& notes) {
  ResourceClaim claim{decode_meta(object, "ResourceClaim", notes), decode_claim_spec(object["spec"])};
  if (const doc::Field allocation = object["status"]["allocation"]) {
    claim.allocation = {doc::decode_each(allocation["devices"]["results"], decode_allocation_result),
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
