#include "sim/cluster/catalog.hpp"

#include <fmt/core.h>

#include "kube/api/requests.hpp"
#include "kube/release/behaviour.hpp"
#include "sim/cluster/limits.hpp"

namespace koord::sim {
namespace {

std::string_view label_or_beta(const kube::Labels& labels, std::string_view key, std::string_view beta_key) {
  const std::string* beta = labels.find(beta_key);
  return beta != nullptr ? std::string_view(*beta) : labels[key];
}

std::uint64_t class_hash(const kube::Pod& pod) {
  Hash hash;
  hash.add(reinterpret_cast<std::uintptr_t>(pod.spec.get())).add(pod.meta.ns).add(pod.meta.controller.name);
  pod.meta.labels.add_to(hash);
  pod.meta.annotations.add_to(hash);
  return hash.value();
}

bool are_alike(const kube::Pod& left, const kube::Pod& right) {
  return left.spec == right.spec && &left.running_spec() == &right.running_spec() && left.meta.ns == right.meta.ns &&
         left.meta.labels == right.meta.labels && left.meta.annotations == right.meta.annotations &&
         left.meta.controller == right.meta.controller && left.meta.terminating == right.meta.terminating;
}

}  // namespace

Catalog::Catalog(const kube::Inventory& inventory, Path path) : inventory_(inventory), path_(path) {
  for (const char* name : {"pods", "cpu", "memory", "ephemeral-storage", "cpu", "memory"}) resources_.push_back({name});
  order_nodes();
  classify_pods();
  fill_columns();
}

/// One node from each zone in turn, as in pkg/scheduler/backend/cache/node_tree.go.
void Catalog::order_nodes() {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> zone_numbers;
  std::vector<std::vector<std::uint32_t>> zones;
  for (std::uint32_t at = 0; at < inventory_.nodes.size(); ++at) {
    const kube::Labels& labels = inventory_.nodes[at].meta.labels;
    const auto [zone, is_new] =
        zone_numbers.try_emplace({label_or_beta(labels, kube::region_label, kube::beta_region_label),
                                  label_or_beta(labels, kube::zone_label, kube::beta_zone_label)},
                                 zones.size());
    if (is_new) zones.emplace_back();
    zones[zone->second].push_back(at);
  }
  nodes_by_name_.resize(inventory_.nodes.size());
  all_nodes_ = NodeSet(inventory_.nodes.size());
  for (std::size_t round = 0; !zones.empty(); ++round) {
    for (const std::vector<std::uint32_t>& zone : zones) {
      nodes_by_name_[zone[round]] = nodes_.size();
      all_nodes_.set(nodes_.size());
      nodes_.push_back(&inventory_.nodes[zone[round]]);
      node_hashes_.push_back(Hash().add(nodes_.back()->meta.name).value());
    }
    std::erase_if(zones, [&](const auto& zone) { return zone.size() == round + 1; });
  }
}

void Catalog::classify_pods() {
  HashIndex index;
  std::vector<const kube::Pod*> models;
  std::vector<std::uint32_t> sizes;
  class_ids_.reserve(inventory_.pods.size());
  for (const kube::Pod& pod : inventory_.pods) {
    const std::uint64_t hash = class_hash(pod);
    std::optional<ClassId> id = index.find(hash, [&](ClassId known) { return are_alike(*models[known], pod); });
    if (!id) {
      id = models.size();
      index.add(hash, *id);
      models.push_back(&pod);
      sizes.push_back(0);
    }
    if (pod.meta.is_namesake) namesakes_[find_pod(pod.meta.ns, pod.meta.name)] = class_ids_.size();
    class_ids_.push_back(*id);
    ++sizes[*id];
  }

  pods_by_class_.resize(class_ids_.size());
  classes_.reserve(models.size());
  std::vector<std::uint32_t> next_slot;
  std::uint32_t slots = 0;
  for (ClassId id = 0; id < models.size(); ++id) {
    const kube::Pod& model = *models[id];
    next_slot.push_back(slots);
    classes_.push_back({.id = id,
                        .meta = &model.meta,
                        .spec = model.spec.get(),
                        .priority = model.spec->priority.value_or(0),
                        .pods = std::span(pods_by_class_).subspan(slots, sizes[id])});
    measure(classes_.back(), model);
    slots += sizes[id];
  }
  for (PodId pod = 0; pod < class_ids_.size(); ++pod) {
    std::uint32_t& slot = next_slot[class_ids_[pod]];
    pods_by_class_[slot] = pod;
    ++slot;
  }
}

void Catalog::add_amounts(const kube::ResourceList& list, const kube::Pod& pod, std::vector<Amount>& amounts) {
  for (const auto& [name, quantity] : list) {
    if (quantity.is_zero()) continue;
    std::optional<ResourceId> id = find_resource(name);
    if (!id && kube::is_scalar_resource(name)) {
      if (resources_.size() == most_resources + resource::first_scalar) {
        throw Error::bad_input(fmt::format("takes the input past the limit of {} resource names", most_resources),
                               pod.meta.place("Pod", "spec"));
      }
      id = resources_.size();
      resources_.push_back({name});
    }
    if (id && *id != resource::pods) amounts.push_back({*id, kube::scheduler_units(name, quantity)});
  }
}

/// Works out the class's amounts, as calculateResource in pkg/scheduler/framework/types.go does for each pod.
void Catalog::measure(PodClass& pod_class, const kube::Pod& pod) {
  thread_local std::vector<Amount> amounts;
  const auto keep = [&] { return amounts_.copy(Amounts(amounts)); };
  const kube::PodSpec &spec = *pod.spec, &running = pod.running_spec();

  const kube::ResourceList scored = kube::scored_requests(spec);
  amounts.clear();
  add_amounts(scored, pod, amounts);
  pod_class.scored = keep();

  amounts.assign(1, {resource::pods, 1});
  add_amounts(kube::pod_requests(spec), pod, amounts);
  std::sort(amounts.begin(), amounts.end(), [](Amount left, Amount right) { return left.resource < right.resource; });
  pod_class.wants = keep();

  if (&running != &spec) {
    amounts.resize(1);
    add_amounts(kube::pod_requests(running), pod, amounts);
  }
  const auto add_non_zero = [&](const kube::ResourceList& list) {
    amounts.push_back({resource::non_zero_cpu, list["cpu"].millis()});
    amounts.push_back({resource::non_zero_memory, list["memory"].units()});
  };
  if (!release().has(kube::Behaviour::sidecars_in_scored_usage) && !running.init_containers.empty()) {
    add_non_zero(kube::non_zero_requests_without_sidecars(running));
  } else if (&running == &spec && spec.requests.empty()) {
    add_non_zero(scored);
  } else {
    add_non_zero(kube::non_zero_requests(running));
  }
  pod_class.holds = keep();
}

void Catalog::fill_columns() {
  // Resources that only nodes name matter to no decision, but a report should show idle GPUs.
  constexpr std::size_t enough_to_report = 32;
  for (const kube::Node* node : nodes_) {
    for (const auto& [name, quantity] : node->allocatable) {
      if (resources_.size() >= enough_to_report || quantity.is_zero() || find_resource(name)) continue;
      if (kube::is_scalar_resource(name)) resources_.push_back({name});
    }
  }
  constexpr std::int64_t largest_exact = (std::int64_t{1} << 53) / 100;
  for (Allocatable& column : resources_) {
    column.amount.resize(padded_node_count());
    column.real.resize(padded_node_count());
  }
  for (NodeId id = 0; id < node_count(); ++id) {
    for (Allocatable& column : resources_) {
      column.amount[id] = kube::scheduler_units(column.name, nodes_[id]->allocatable[column.name]);
      column.real[id] = static_cast<double>(column.amount[id]);
      column.fits_double = column.fits_double && column.amount[id] <= largest_exact;
    }
  }
}

NodeId Catalog::find_node(std::string_view name) const {
  const std::optional<std::uint32_t> at = inventory_.nodes.index_of("", name);
  return at ? nodes_by_name_[*at] : no_node;
}

PodId Catalog::find_pod(std::string_view ns, std::string_view name) const {
  return inventory_.pods.index_of(ns, name).value_or(no_pod);
}

PodId Catalog::successor_of(PodId pod) const {
  const auto namesake = namesakes_.find(pod);
  return namesake != namesakes_.end() ? namesake->second : pod;
}

std::optional<ResourceId> Catalog::find_resource(std::string_view name) const {
  for (ResourceId id = 0; id < resources_.size(); ++id) {
    if (resources_[id].name == name) return id;
  }
  return std::nullopt;
}

std::size_t Catalog::new_slot() {
  static std::atomic<std::size_t> slots = 0;
  const std::size_t slot = slots.fetch_add(1);
  if (slot >= most_derived_types) throw std::logic_error("Catalog::most_derived_types is too small");
  return slot;
}

const void* Catalog::find_derived(std::type_index type, const std::function<std::shared_ptr<void>()>& make) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [known, object] : derived_) {
    if (known == type) return object.get();
  }
  std::shared_ptr<void> made = make();
  return derived_.emplace_back(type, std::move(made)).second.get();
}

}  // namespace koord::sim
