#pragma once

#include <span>

#include "kube/api/inventory.hpp"

namespace koord::kube {

class PodWebhook;

/// What mutating webhooks do to the pods of one template, as far as the input shows it.
struct PodChanges {
  std::vector<Container> containers, init_containers;
  Labels node_selector;
  Tolerations tolerations;
  /// The VerticalPodAutoscaler that sets their requests, or null.
  const Meta* vertical_autoscaler = nullptr;
  /// A running pod of the same template that new ones are to be like in all, or null.
  const Pod* example = nullptr;
  /// What is to be run on each pod after apply_to(), or null.
  const PodWebhook* webhook = nullptr;

  /// The containers of `pod` that none of the templates has.
  static PodChanges containers_added(const Pod& pod, std::span<const Workload* const> templates);
  /// Takes the pod's node selector and tolerations too, where neither a template nor Kubernetes itself gave them.
  void add_placement_rules(const Pod& pod, std::span<const Workload* const> templates);
  /// Takes what `other` adds. Of two containers with one name, ours stays.
  void add_all(const PodChanges& other);
  /// Keeps only what `other` adds too.
  void keep_common(const PodChanges& other);

  bool adds_nothing() const;
  bool empty() const { return adds_nothing() && vertical_autoscaler == nullptr && example == nullptr; }
  /// "container mesh-proxy, a toleration of spot"
  std::string additions_text() const;
  /// `spec` is admitted already, for a pod of that namespace.
  void apply_to(PodSpec& spec, std::string_view ns, const Inventory& inventory) const;
};

}  // namespace koord::kube
