// The API server's refusals that turn on the parts of a pod's spec other than resources.
// It follows pkg/apis/core/validation/validation.go. The rules for single fields are in kube/api/schema_table.cpp.

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "kube/admission/validation.hpp"

namespace koord::kube {
namespace {

[[noreturn]] void reject(std::string field, std::string message) {
  throw Error::bad_input(std::move(message), {.field = "spec." + std::move(field)});
}

void check_container_names(const PodSpec& spec) {
  if (spec.containers.size() + spec.init_containers.size() == 1) return;
  std::set<std::string_view> names;
  for_each_container(spec, [&](const Container& container) {
    if (container.name.empty() || names.insert(container.name).second) return;
    reject("containers", fmt::format("two containers are named \"{}\"", container.name));
  });
}

void check_ports(const PodSpec& spec) {
  std::set<std::tuple<std::string_view, std::string_view, std::int32_t>> taken;
  for (const Container& container : spec.containers) {
    for (const Port& port : container.ports) {
      const auto refuse_port = [&](std::string_view field, std::string message) {
        reject(fmt::format("containers[{}].ports[{}].{}", &container - spec.containers.data(),
                           &port - container.ports.data(), field),
               std::move(message));
      };
      if (spec.host_network && port.host_port != port.container_port) {
        refuse_port("hostPort", "must equal containerPort with hostNetwork");
      }
      if (port.host_port != 0 && !taken.emplace(port.protocol, port.host_ip, port.host_port).second) {
        refuse_port("hostPort", fmt::format("the pod already takes {} port {}", port.protocol, port.host_port));
      }
    }
  }
}

void check_node_affinity(const PodSpec& spec) {
  if (!spec.node_affinity.required) return;
  for (const NodeTerm& term : spec.node_affinity.required->terms) {
    for (const Requirement& expression : term.expressions) {
      if (std::ranges::all_of(expression.values, is_label_value)) continue;
      reject("affinity.nodeAffinity",
             fmt::format("each value for {} must be {}", expression.key, demand_of(NameRule::label_value)));
    }
  }
}

void check_tolerations(const Tolerations& tolerations) {
  for (const Toleration& toleration : tolerations) {
    if (toleration.seconds && toleration.effect != Effect::no_execute) {
      reject(fmt::format("tolerations[{}].effect", &toleration - tolerations.data()),
             "must be NoExecute with tolerationSeconds");
    }
  }
}

void check_label_keys(const char* field, const LabelSelector& selector, const std::vector<std::string>& keys) {
  if (!keys.empty() && selector.is_null) reject(field, "matchLabelKeys and mismatchLabelKeys need a labelSelector");
}

void check_affinity(const char* field, const PodAffinity& affinity) {
  for (const auto* terms : {&affinity.required, &affinity.preferred}) {
    for (const AffinityTerm& term : *terms) {
      check_label_keys(field, term.selector, term.match_label_keys);
      check_label_keys(field, term.selector, term.mismatch_label_keys);
      const auto both = std::find_first_of(term.match_label_keys.begin(), term.match_label_keys.end(),
                                           term.mismatch_label_keys.begin(), term.mismatch_label_keys.end());
      if (both != term.match_label_keys.end()) {
        reject(field, fmt::format("\"{}\" is in both matchLabelKeys and mismatchLabelKeys", *both));
      }
    }
  }
}

void check_gates(const std::vector<std::string>& gates) {
  std::set<std::string_view> names;
  for (const std::string& gate : gates) {
    if (!names.insert(gate).second) reject("schedulingGates", fmt::format("has \"{}\" twice", gate));
  }
}

}  // namespace

void validate_spec(const PodSpec& spec) {
  check_container_names(spec);
  check_ports(spec);
  check_node_affinity(spec);
  check_tolerations(spec.tolerations);
  check_affinity("affinity.podAffinity", spec.pod_affinity);
  check_affinity("affinity.podAntiAffinity", spec.pod_anti_affinity);
  for (const SpreadConstraint& constraint : spec.spread) {
    check_label_keys("topologySpreadConstraints", constraint.selector, constraint.match_label_keys);
  }
  check_gates(spec.scheduling_gates);
}

}  // namespace koord::kube
