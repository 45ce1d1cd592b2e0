#include "kube/pools/right_sizing.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "base/text.hpp"
#include "kube/api/requests.hpp"
#include "kube/controllers/owners.hpp"

namespace koord::kube {
namespace {

/// The pods that share a template get the same requests.
std::string title_of_group(const Pod& pod, const Inventory& inventory) {
  if (const Workload* workload = inventory.top_controller_of(pod.meta)) return workload->title();
  if (!pod.meta.controller || is_static_pod(pod.meta)) return "Pod " + pod.meta.key();
  return fmt::format("{} {}/{}", pod.meta.controller.kind, pod.meta.ns, pod.meta.controller.name);
}

/// By the title of a group, and then by container.
using Peaks = std::unordered_map<std::string, std::map<std::string, ResourceList>>;

Peaks peaks_of(std::span<const ContainerUse> usage, const Inventory& inventory) {
  std::unordered_multimap<std::string_view, const Pod*> by_name;
  if (std::ranges::any_of(usage, [](const ContainerUse& use) { return use.ns.empty(); })) {
    for (const Pod& pod : inventory.pods) by_name.emplace(pod.meta.name, &pod);
  }
  const auto pod_of = [&](const ContainerUse& use) -> const Pod* {
    if (!use.ns.empty()) return inventory.pods.find(use.ns, use.name);
    if (by_name.count(use.name) > 1) {
      throw Error::bad_input("several namespaces have a pod of this name", use.place,
                             "run kubectl top with --all-namespaces");
    }
    return by_name.contains(use.name) ? by_name.find(use.name)->second : nullptr;
  };
  Peaks peaks;
  for (const ContainerUse& use : usage) {
    if (use.kind != "Pod") {
      peaks[fmt::format("{} {}/{}", use.kind, use.ns, use.name)][use.container].raise_to(use.amounts);
    } else if (const Pod* pod = pod_of(use)) {
      peaks[title_of_group(*pod, inventory)][use.container].raise_to(use.amounts);
    }
  }
  return peaks;
}

/// Rounded up to a millicore or a mebibyte. An idle container keeps a little.
Quantity with_margin(std::string_view resource, Quantity used, std::int64_t percent) {
  const bool is_cpu = resource == "cpu";
  const std::int64_t step = is_cpu ? 1 : 1 << 20, fewest_steps = is_cpu ? 10 : 16;
  const __int128 hundredths = __int128{scheduler_units(resource, used)} * (100 + percent);
  const auto steps = static_cast<std::int64_t>(
      std::clamp<__int128>((hundredths + 100 * step - 1) / (100 * step), fewest_steps, INT64_MAX / step));
  return is_cpu ? Quantity::of_millis(steps) : Quantity::of_units(steps * step);
}

struct ResizedGroup {
  /// Its pods mostly share one spec.
  std::map<const PodSpec*, SharedSpec> specs;
  std::map<std::string, Resize> containers;
};

SharedSpec resized_spec(PodSpec spec, const std::map<std::string, ResourceList>& peaks, std::int64_t percent,
                        ResizedGroup& group, SpecPool& specs) {
  for_each_container(spec, [&](Container& container) {
    const auto peak = peaks.find(container.name);
    if (peak == peaks.end()) return;
    ResourceList before = container.requests;
    before.fill_from(container.limits);
    for (const auto& [resource, used] : peak->second) {
      const Quantity wanted = with_margin(resource, used, percent);
      const Quantity* limit = container.limits.find(resource);
      container.requests.set(resource, limit != nullptr ? std::min(wanted, *limit) : wanted);
    }
    group.containers.try_emplace(container.name, Resize{.before = before, .after = container.requests});
  });
  return specs.intern(std::move(spec));
}

/// So that a pod which is made again has the new requests too. A template keeps its digest, and nothing rolls out.
void resize_templates(const Peaks& peaks, std::int64_t percent, Inventory& inventory) {
  const auto resize = [&](Workload& holder) {
    const Workload* above = inventory.controller_of(holder.meta);
    const auto peak = peaks.find((above != nullptr ? *above : holder).title());
    if (peak == peaks.end()) return;
    ResizedGroup unreported;
    holder.pod.spec = resized_spec(*holder.pod.spec, peak->second, percent, unreported, inventory.specs);
  };
  for (ObjectList<Workload>& list : inventory.workloads) std::ranges::for_each(list, resize);
  std::ranges::for_each(inventory.revisions, resize);
}

/// Takes the pods that have grown off a node, until the others fit.
void relieve_nodes(const std::vector<Pod*>& grown, Inventory& inventory) {
  std::unordered_map<std::string, ResourceList> used;
  for (const Pod* pod : grown) used[pod->node_name];
  for (const Pod& pod : inventory.pods) {
    const auto sum = used.find(pod.node_name);
    if (sum != used.end() && !pod.finished) sum->second.add(pod_requests(pod.running_spec()));
  }
  for (Pod* pod : grown) {
    const Node* node = inventory.nodes.find(pod->node_name);
    ResourceList& sum = used[pod->node_name];
    if (node == nullptr || (sum["cpu"] <= node->allocatable["cpu"] && sum["memory"] <= node->allocatable["memory"]))
      continue;
    for (const auto& [resource, amount] : pod_requests(*pod->spec)) sum.set(resource, sum[resource] - amount);
    pod->node_name.clear();
    pod->is_running = false;
  }
}

}  // namespace

std::vector<Resize> apply_usage(std::span<const ContainerUse> usage, std::int64_t margin_percent,
                                Inventory& inventory) {
  const Peaks peaks = peaks_of(usage, inventory);
  std::map<std::string, ResizedGroup> groups;
  std::vector<Pod*> grown;
  std::size_t unmeasured = 0;
  for (Pod& pod : inventory.pods) {
    if (pod.finished || pod.meta.terminating) continue;
    const std::string title = title_of_group(pod, inventory);
    const auto peak = peaks.find(title);
    if (peak == peaks.end()) {
      ++unmeasured;
      continue;
    }
    ResizedGroup& group = groups[title];
    SharedSpec& spec = group.specs[pod.spec.get()];
    if (spec == nullptr) spec = resized_spec(*pod.spec, peak->second, margin_percent, group, inventory.specs);
    for_each_container(*spec, [&](const Container& container) {
      if (group.containers.contains(container.name)) ++group.containers[container.name].pods;
    });
    const ResourceList before = pod_requests(pod.running_spec()), after = pod_requests(*spec);
    const bool has_grown = after["cpu"] > before["cpu"] || after["memory"] > before["memory"];
    if (has_grown && !pod.node_name.empty() && !belongs_to_its_node(pod.meta)) grown.push_back(&pod);
    pod.spec = spec;
    if (pod.extras().resized_spec != nullptr || pod.extras().resize) {
      pod.change_extras().resized_spec = nullptr;
      pod.change_extras().resize.reset();
    }
  }
  resize_templates(peaks, margin_percent, inventory);
  relieve_nodes(grown, inventory);

  std::vector<Resize> resizes;
  for (auto& [title, group] : groups) {
    for (auto& [container, resize] : group.containers) {
      resize.workload = title;
      resize.container = container;
      resizes.push_back(std::move(resize));
    }
  }
  if (resizes.empty()) {
    throw Error::bad_input("tells of no container of the input's pods", {.file = usage.front().place.file},
                           "take it from the same cluster as the dump, at about the same time");
  }
  if (unmeasured > 0) {
    inventory.notes.assume(
        "use-not-measured",
        fmt::format("no use is given for the workloads of {}, whose requests stay", counted(unmeasured, "pod")));
  }
  return resizes;
}

}  // namespace koord::kube
