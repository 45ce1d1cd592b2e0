// Follows k8s.io/component-helpers/resource/helpers.go, and pkg/apis/core/v1/defaults.go for the defaults.

#include "kube/api/requests.hpp"

namespace koord::kube {
namespace {

using Amounts = ResourceList Container::*;

bool can_be_pod_level(std::string_view name) { return name == "cpu" || name == "memory" || is_hugepages(name); }

ResourceList sum_containers(const PodSpec& spec, Amounts amounts, const ResourceList& fallback = {}) {
  const auto of = [&](const Container& container) {
    ResourceList own = container.*amounts;
    own.fill_from(fallback);
    return own;
  };
  if (spec.containers.size() == 1 && spec.init_containers.empty()) return of(spec.containers.front());
  ResourceList running;
  ResourceList sidecars;
  ResourceList starting;
  for (const Container& container : spec.containers) running.add(of(container));
  for (const Container& container : spec.init_containers) {
    ResourceList needed = of(container);
    if (container.restarts_always) running.add(needed);
    needed.add(sidecars);
    if (container.restarts_always) sidecars = needed;
    starting.raise_to(needed);
  }
  running.raise_to(starting);
  return running;
}

ResourceList with_pod_level(ResourceList total, const ResourceList& pod_level) {
  for (const auto& [name, amount] : pod_level) {
    if (can_be_pod_level(name)) total.set(name, amount);
  }
  return total;
}

ResourceList with_overhead(ResourceList total, const PodSpec& spec) {
  if (!spec.overhead.empty()) total.add(spec.overhead);
  return total;
}

const ResourceList& stand_in_requests() {
  static const ResourceList amounts = [] {
    ResourceList list;
    list.set("cpu", Quantity::of_millis(100));
    list.set("memory", Quantity::of_units(200 << 20));
    return list;
  }();
  return amounts;
}

void default_pod_level_resources(PodSpec& spec) {
  if (spec.requests.empty() && spec.limits.empty()) return;
  for (const auto& [name, amount] : container_limits(spec)) {
    if (is_hugepages(name) && spec.requests.find(name) == nullptr && spec.limits.find(name) == nullptr) {
      spec.limits.set(name, amount);
    }
  }
  if (spec.limits.empty()) return;
  for (const auto& [name, amount] : container_requests(spec)) {
    if ((name == "cpu" || name == "memory") && spec.requests.find(name) == nullptr) spec.requests.set(name, amount);
  }
  spec.requests.fill_from(spec.limits);
}

}  // namespace

ResourceList container_requests(const PodSpec& spec) { return sum_containers(spec, &Container::requests); }
ResourceList container_limits(const PodSpec& spec) { return sum_containers(spec, &Container::limits); }

ResourceList pod_requests(const PodSpec& spec) {
  return with_overhead(with_pod_level(container_requests(spec), spec.requests), spec);
}

ResourceList pod_limits(const PodSpec& spec) {
  ResourceList total = with_pod_level(container_limits(spec), spec.limits);
  for (const auto& [name, amount] : spec.overhead) {
    if (!total[name].is_zero()) total.set(name, total[name] + amount);
  }
  return total;
}

ResourceList scored_requests(const PodSpec& spec) {
  return with_overhead(sum_containers(spec, &Container::requests, stand_in_requests()), spec);
}

ResourceList non_zero_requests(const PodSpec& spec) {
  if (spec.requests.empty()) return scored_requests(spec);
  const ResourceList real = pod_requests(spec);
  ResourceList missing;
  for (const auto& [name, amount] : stand_in_requests()) {
    if (real.find(name) == nullptr) missing.set(name, amount);
  }
  return with_overhead(with_pod_level(sum_containers(spec, &Container::requests, missing), spec.requests), spec);
}

ResourceList non_zero_requests_without_sidecars(const PodSpec& spec) {
  const auto with_stand_ins = [](ResourceList amounts) {
    amounts.fill_from(stand_in_requests());
    return amounts;
  };
  ResourceList total;
  for (const Container& container : spec.containers) total.add(with_stand_ins(container.requests));
  ResourceList sidecars;
  for (const Container& container : spec.init_containers) {
    ResourceList stage = container.requests;
    stage.add(sidecars);
    if (container.restarts_always) sidecars = stage;
    total.raise_to(with_stand_ins(std::move(stage)));
  }
  return with_overhead(std::move(total), spec);
}

void apply_pod_defaults(PodSpec& spec) {
  apply_container_defaults(spec);
  default_pod_level_resources(spec);
}

void apply_container_defaults(PodSpec& spec) {
  for_each_container(spec, [&](Container& container) {
    container.requests.fill_from(container.limits);
    for (Port& port : container.ports) {
      if (spec.host_network && port.host_port == 0) port.host_port = port.container_port;
    }
  });
}

}  // namespace koord::kube
