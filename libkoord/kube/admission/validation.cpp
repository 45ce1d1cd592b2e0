// Follows pkg/apis/core/validation/validation.go, and plugin/pkg/admission/limitranger/admission.go for a LimitRange.

#include "kube/admission/validation.hpp"

#include <fmt/core.h>

#include "kube/api/requests.hpp"

namespace koord::kube {
namespace {

/// What is wrong, or nothing.
using Fault = std::string;

template <typename Check>
void check_containers(const PodSpec& spec, Check check) {
  for (const auto* list : {&spec.init_containers, &spec.containers}) {
    for (const Container& container : *list) {
      const Fault fault = check(container.requests, container.limits);
      if (fault.empty()) continue;
      const char* name = list == &spec.containers ? "containers" : "initContainers";
      throw Error::bad_input(fault, {.field = fmt::format("spec.{}[{}].resources", name, &container - list->data())});
    }
  }
}

void refuse_pod(const Fault& fault) {
  if (!fault.empty()) throw Error::bad_input(fault, {.field = "spec.resources"});
}

bool is_whole_pages(std::string_view hugepages, Quantity amount) {
  const std::optional<Quantity> page = Quantity::parse(hugepages.substr(hugepages.find('-') + 1));
  return page && page->units() > 0 && amount.units() % page->units() == 0;
}

Fault fault_in(const ResourceList& requests, const ResourceList& limits) {
  for (const auto& [name, request] : requests) {
    const Quantity* limit = limits.find(name);
    if (limit != nullptr && request > *limit) {
      return fmt::format("the {} request of {} is above its limit of {}", name, request.text(), limit->text());
    }
    const bool is_extended = is_extended_resource(name);
    if ((is_extended || is_hugepages(name)) && (limit == nullptr || *limit != request)) {
      return fmt::format("{} cannot be overcommitted, so it needs a limit equal to its request", name);
    }
    if (is_extended && !request.is_whole()) return fmt::format("{} must be a whole number", name);
    if (!is_hugepages(name)) continue;
    if (!is_whole_pages(name, request)) return fmt::format("{} is not a whole number of {}", request.text(), name);
    if (requests.find("cpu") == nullptr && requests.find("memory") == nullptr) {
      return fmt::format("{} needs cpu or memory beside it", name);
    }
  }
  return {};
}

Fault pod_level_fault(const PodSpec& spec) {
  const ResourceList needed = container_requests(spec);
  for (const auto& [name, request] : spec.requests) {
    if (name != "cpu" && name != "memory" && !is_hugepages(name))
      return fmt::format("{} cannot be set for a pod", name);
    if (request < needed[name]) {
      return fmt::format("the {} request of {} is below its containers' {}", name, request.text(), needed[name].text());
    }
  }
  for (const Container& container : spec.containers) {
    for (const auto& [name, limit] : container.limits) {
      const Quantity* most = spec.limits.find(name);
      if (most == nullptr || limit <= *most) continue;
      return fmt::format("the {} limit of {} is below a container's {}", name, most->text(), limit.text());
    }
  }
  return fault_in(spec.requests, spec.limits);
}

}  // namespace

void validate_resources(const PodSpec& spec) {
  check_containers(spec, fault_in);
  if (!spec.requests.empty()) refuse_pod(pod_level_fault(spec));
}

}  // namespace koord::kube
