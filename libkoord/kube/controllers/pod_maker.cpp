#include "kube/controllers/pod_maker.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/api/requests.hpp"
#include "kube/controllers/owners.hpp"

namespace koord::kube {
namespace {

bool has_container(const PodSpec& spec, const std::string& name) {
  return std::ranges::count(spec.containers, name, &Container::name) +
             std::ranges::count(spec.init_containers, name, &Container::name) >
         0;
}

/// Whether scheduling could tell the two apart.
bool is_interchangeable(const Pod& existing, const Pod& successor) {
  const auto is_from_template = [](const ClaimReference& claim) { return !claim.claim_template.empty(); };
  return existing.spec == successor.spec && existing.meta.labels == successor.meta.labels &&
         existing.meta.annotations == successor.meta.annotations && existing.extras().resized_spec == nullptr &&
         existing.extras().is_outdated == successor.extras().is_outdated && !existing.finished &&
         !existing.meta.terminating && std::ranges::none_of(existing.spec->resource_claims, is_from_template);
}

}  // namespace

InjectedContainers InjectedContainers::of(const Pod& pod, std::span<const Workload* const> templates) {
  const auto is_injected = [&](const Container& container) {
    return std::ranges::none_of(templates, [&](const Workload* workload) {
      return workload->pod.spec != nullptr && has_container(*workload->pod.spec, container.name);
    });
  };
  InjectedContainers injected;
  std::ranges::copy_if(pod.spec->containers, std::back_inserter(injected.containers), is_injected);
  std::ranges::copy_if(pod.spec->init_containers, std::back_inserter(injected.init_containers), is_injected);
  // With none of its own containers, the pod is of some other template.
  return injected.containers.size() < pod.spec->containers.size() ? injected : InjectedContainers();
}

std::string template_hash(const Workload& workload, int collisions) {
  Hash hash;
  if (collisions > 0) hash.add(collisions);
  hash.add(workload.pod.spec->hash());
  workload.pod.meta.labels.add_to(hash);
  return fmt::format("{:010x}", hash.value() >> 24);
}

PodMaker::PodMaker(const Template& pods, const InjectedContainers& injected, Admission& admission, Inventory& inventory)
    : controller_(pods.controller),
      top_(pods.top),
      injected_(injected),
      admission_(admission),
      inventory_(inventory),
      written_(pods.holder.pod.spec),
      model_(pods.holder.pod) {
  model_.generated = true;
  model_.planned = true;
  model_.is_running = false;
  model_.meta.name = top_.meta.name;
  model_.meta.ns = top_.meta.ns;
  model_.meta.source.order = top_.meta.source.order;
  model_.meta.controller = {std::string(controller_.api_version()), std::string(controller_.kind_name()),
                            controller_.meta.name};
  for (const auto& [key, value] : pods.labels) model_.meta.labels.set(key, value);
  if (pods.is_outdated) model_.change_extras().is_outdated = true;
  if (controller_.kind == Workload::Kind::daemon_set) written_ = inventory.specs.intern(daemon_spec(pods.holder));
  admit(model_, written_);
  if (!model_.extras().refusal.empty()) pods.holder.pod.change_extras().refusal = model_.extras().refusal;
}

void PodMaker::admit(Pod& pod, const SharedSpec& written) {
  pod.spec = written;
  const tl::expected<SharedSpec, std::string> admitted = admission_.try_admit(pod);
  if (admitted && injected_.empty()) {
    pod.spec = *admitted;
    return;
  }
  PodSpec spec = admitted ? **admitted : *written;
  if (!admitted) {
    pod.change_extras().refusal = admitted.error();
    apply_pod_defaults(spec);
  }
  std::ranges::copy(injected_.containers, std::back_inserter(spec.containers));
  std::ranges::copy(injected_.init_containers, std::back_inserter(spec.init_containers));
  pod.spec = inventory_.specs.intern(std::move(spec));
}

/// Admission copies labels into the terms that have matchLabelKeys, so such a pod is admitted on its own.
void PodMaker::set_own_label(Pod& pod, std::string_view key, std::string_view value) {
  pod.meta.labels.set(key, value);
  if (reads_own_labels(*written_)) admit(pod, written_);
}

/// A StatefulSet's names are its pods' identities.
bool PodMaker::is_left_to_a_stateful_set(const std::string& name) const {
  const Workload* set = inventory_.workloads_of(Workload::Kind::stateful_set).find(top_.meta.ns, top_.meta.name);
  if (set == nullptr) return false;
  const std::optional<std::int64_t> ordinal = ordinal_of({.name = name}, *set);
  return ordinal && *ordinal >= set->first_ordinal && *ordinal < set->first_ordinal + set->replicas;
}

/// Workloads of two kinds may share a name.
std::string PodMaker::free_name(std::string name) const {
  while (inventory_.pods.find(top_.meta.ns, name) != nullptr || is_left_to_a_stateful_set(name)) name += "x";
  return name;
}

void PodMaker::plan_replicas(std::int64_t count) {
  for (std::int64_t number = 0; count > 0; ++number) {
    std::string name = fmt::format("{}-{}", top_.meta.name, number);
    if (inventory_.pods.find(top_.meta.ns, name) != nullptr || is_left_to_a_stateful_set(name)) continue;
    Pod pod = model_;
    pod.meta.name = std::move(name);
    inventory_.pods.add(std::move(pod));
    --count;
  }
}

void PodMaker::plan_index(std::int64_t index) {
  Pod pod = model_;
  pod.meta.name = free_name(fmt::format("{}-{}", top_.meta.name, index));
  set_own_label(pod, job_index_label, std::to_string(index));
  inventory_.pods.add(std::move(pod));
}

void PodMaker::plan_ordinal(std::int64_t ordinal, const Pod* existing) {
  Pod pod = model_;
  pod.meta.name = fmt::format("{}-{}", top_.meta.name, ordinal);
  pod.meta.labels.set("statefulset.kubernetes.io/pod-name", pod.meta.name);
  set_own_label(pod, "apps.kubernetes.io/pod-index", std::to_string(ordinal));
  if (!controller_.claim_templates.empty()) mount_own_claims(pod);
  if (existing != nullptr) {
    add_in_place_of(*existing, std::move(pod));
    return;
  }
  if (inventory_.pods.find(pod.meta.ns, pod.meta.name) != nullptr) {
    pod.meta.is_namesake = true;
    pod.change_extras().refusal =
        fmt::format("pods \"{}\" already exists, and is not this StatefulSet's", pod.meta.name);
  }
  inventory_.pods.add(std::move(pod));
}

void PodMaker::mount_own_claims(Pod& pod) {
  PodSpec spec = *pod.spec;
  std::vector<Volume> own;
  for (const Workload::ClaimTemplate& model : controller_.claim_templates) {
    const std::string name = fmt::format("{}-{}", model.name, pod.meta.name);
    std::erase_if(spec.volumes, [&](const Volume& volume) { return volume.name == model.name; });
    own.push_back({model.name, name});
    if (inventory_.volume_claims.find(pod.meta.ns, name) != nullptr) continue;
    inventory_.volume_claims.add(
        {.meta = {.name = name, .ns = pod.meta.ns, .source = pod.meta.source}, .spec = model.spec, .planned = true});
  }
  spec.volumes.insert(spec.volumes.begin(), own.begin(), own.end());
  pod.spec = inventory_.specs.intern(std::move(spec));
}

void PodMaker::plan_daemon(const Node& node) {
  PodSpec pinned = *model_.spec;
  pinned.node_affinity.required = NodeSelector::of_node(node.meta.name);
  Pod pod = model_;
  pod.meta.name = free_name(fmt::format("{}-{}", top_.meta.name, node.meta.name));
  pod.spec = inventory_.specs.intern(std::move(pinned));
  inventory_.pods.add(std::move(pod));
}

void PodMaker::plan_successor(const Pod& pod) {
  const std::string* index = pod.meta.labels.find(job_index_label);
  if (!model_.extras().refusal.empty() || (index == nullptr && is_interchangeable(pod, model_))) return;
  Pod successor = model_;
  successor.meta.name = pod.meta.name;
  if (index != nullptr) set_own_label(successor, job_index_label, *index);
  add_in_place_of(pod, std::move(successor));
}

void PodMaker::add_in_place_of(const Pod& existing, Pod successor) {
  if (is_interchangeable(existing, successor)) return;
  successor.meta.is_namesake = true;
  // It queues where the pod that it replaces would.
  if (!existing.extras().is_outdated) successor.meta.source.order = existing.meta.source.order;
  inventory_.pods.add(std::move(successor));
}

}  // namespace koord::kube
