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

Fault fault_against(const LimitRange::Item& item, const ResourceList& requests, const ResourceList& limits) {
  for (const auto& [name, least] : item.least) {
    if (requests.find(name) == nullptr || requests[name] < least) {
      return fmt::format("a {} request of at least {}", name, least.text());
    }
  }
  for (const auto& [name, most] : item.most) {
    if (limits.find(name) == nullptr || limits[name] > most || requests[name] > most) {
      return fmt::format("a {} limit of at most {}", name, most.text());
    }
  }
  for (const auto& [name, ratio] : item.largest_ratio) {
    if (requests[name].is_zero() || limits[name].is_zero() ||
        limits[name].real() / requests[name].real() > ratio.real() * (1 + 1e-12)) {
      return fmt::format("a {} limit of at most {} times the request", name, ratio.text());
    }
  }
  return {};
}

}  // namespace

void validate_resources(const PodSpec& spec) {
  check_containers(spec, fault_in);
  if (!spec.requests.empty()) refuse_pod(pod_level_fault(spec));
}

void validate_against(const LimitRange& range, const PodSpec& spec) {
  for (const LimitRange::Item& item : range.items) {
    const auto check = [&](const ResourceList& requests, const ResourceList& limits) {
      const Fault wanted = fault_against(item, requests, limits);
      if (wanted.empty()) return wanted;
      return fmt::format("LimitRange {} demands {} for each {}", range.meta.key(), wanted,
                         item.is_for_pod ? "pod" : "container");
    };
    if (!item.is_for_pod) {
      check_containers(spec, check);
      continue;
    }
    PodSpec without_overhead = spec;
    without_overhead.overhead = {};
    refuse_pod(check(pod_requests(without_overhead), pod_limits(without_overhead)));
  }
}

}  // namespace koord::kube
