// Follows pkg/admission-controller/resource/pod/recommendation and pkg/utils/vpa/capping.go of the autoscaler's
// repository.
#include "kube/admission/vertical_autoscaler.hpp"

namespace koord::kube {
namespace {

/// The entry for the container, or else the one for all containers.
doc::Field entry_for(const doc::Field& list, std::string_view container) {
  doc::Field for_all;
  for (const doc::Field entry : list.items()) {
    if (entry["containerName"].string("") == container) return entry;
    if (entry["containerName"].string("") == "*") for_all = entry;
  }
  return for_all;
}

/// `amount` times `numerator` over `denominator`, rounded down to the resource's unit.
Quantity in_proportion(std::string_view resource, Quantity amount, Quantity numerator, Quantity denominator) {
  const __int128 exact = static_cast<__int128>(scheduler_units(resource, amount)) *
                         scheduler_units(resource, numerator) / scheduler_units(resource, denominator);
  const auto units = static_cast<std::int64_t>(std::min<__int128>(exact, INT64_MAX));
  return resource == "cpu" ? Quantity::of_millis(units) : Quantity::of_units(units);
}

/// A request whose limit, in the container's own proportion, keeps to the namespace's LimitRanges.
Quantity within_limit_ranges(Quantity request, std::string_view resource, const Container& container,
                             std::string_view ns, const Inventory& inventory) {
  const Quantity own_request = container.requests[resource], own_limit = container.limits[resource];
  for (const LimitRange* range : inventory.limit_ranges.in_namespace(ns)) {
    for (const LimitRange::Item& item : range->items) {
      if (item.is_for_pod) continue;
      if (const Quantity* most = item.most.find(resource); most != nullptr && !own_limit.is_zero()) {
        request =
            std::min(request, own_request.is_zero() ? *most : in_proportion(resource, *most, own_request, own_limit));
      }
      request = std::max(request, item.least[resource]);
    }
  }
  return request;
}

}  // namespace

bool sets_requests(const Meta& autoscaler) {
  const doc::Field object = autoscaler.document.root(), mode = object["spec"]["updatePolicy"]["updateMode"];
  // YAML reads an Off without quotes as false.
  const bool is_off = mode.type() == doc::Type::boolean ? !mode.boolean() : mode.string("") == "Off";
  return !is_off && !object["status"]["recommendation"]["containerRecommendations"].items().empty();
}

void apply_recommendation(const Meta& autoscaler, PodSpec& spec, std::string_view ns, const Inventory& inventory) {
  const doc::Field object = autoscaler.document.root();
  for (Container& container : spec.containers) {
    const doc::Field policy = entry_for(object["spec"]["resourcePolicy"]["containerPolicies"], container.name);
    const doc::Field recommended =
        entry_for(object["status"]["recommendation"]["containerRecommendations"], container.name);
    if (policy["mode"] && policy["mode"].value().text() != "Auto") continue;
    const std::vector<std::string> controlled = policy["controlledResources"].strings();
    for (const doc::Field target : recommended["target"].members()) {
      const std::string_view resource = target.key();
      if (policy["controlledResources"] && std::ranges::count(controlled, resource) == 0) continue;
      Quantity request = within_limit_ranges(target.quantity(), resource, container, ns, inventory);
      if (const doc::Field least = policy["minAllowed"][resource]) request = std::max(request, least.quantity());
      if (const doc::Field most = policy["maxAllowed"][resource]) request = std::min(request, most.quantity());
      if (request.is_negative()) target.fail("must not be negative");
      request = request.rounded_to_millis();
      const Quantity own_request = container.requests[resource], own_limit = container.limits[resource];
      if (!own_limit.is_zero() && policy["controlledValues"].string("") == "RequestsOnly") {
        request = std::min(request, own_limit);
      } else if (!own_limit.is_zero()) {
        container.limits.set(
            resource, own_request.is_zero() ? request : in_proportion(resource, own_limit, request, own_request));
      }
      container.requests.set(resource, request);
    }
  }
}

}  // namespace koord::kube
