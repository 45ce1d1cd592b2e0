#include "kube/controllers/pod_maker.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/admission/pod_webhook.hpp"
#include "kube/admission/policy_checks.hpp"
#include "kube/api/requests.hpp"
#include "kube/api/template_digest.hpp"
#include "kube/controllers/owners.hpp"

namespace koord::kube {
namespace {

/// Whether scheduling could tell the two apart.
bool is_interchangeable(const Pod& existing, const Pod& successor) {
  const auto is_from_template = [](const ClaimReference& claim) { return !claim.claim_template.empty(); };
  return existing.spec == successor.spec && existing.meta.labels == successor.meta.labels &&
         existing.meta.annotations == successor.meta.annotations && existing.extras().resized_spec == nullptr &&
         existing.extras().is_outdated == successor.extras().is_outdated && !existing.finished &&
         !existing.meta.terminating && std::ranges::none_of(existing.spec->resource_claims, is_from_template);
}

/// The template as it was written, or an absent Field if the input lacks any of it.
doc::Field whole_template_of(const PodMaker::Template& pods) {
  for (const Workload* workload : {&std::as_const(pods.holder), &pods.top}) {
    const doc::Field object = workload->meta.document.root();
    if (!object || workload->pod.security == nullptr || workload->template_digest != pods.holder.template_digest)
      continue;
    const doc::Field written = template_of(object, workload->kind_name());
    if (written && !has_trimmed_template(object, workload->kind_name())) return written;
  }
  return {};
}

}  // namespace

std::string template_hash(const Workload& workload, int collisions) {
  Hash hash;
  if (collisions > 0) hash.add(collisions);
  hash.add(workload.pod.spec->hash());
  workload.pod.meta.labels.add_to(hash);
  return fmt::format("{:010x}", hash.value() >> 24);
}

PodMaker::PodMaker(const Template& pods, const PodChanges& changes, Admission& admission, Inventory& inventory)
    : controller_(pods.controller),
      top_(pods.top),
      changes_(changes),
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
  if (changes_.webhook != nullptr && model_.extras().refusal.empty()) {
    as_created_ = model_.meta;
    pass_through(*changes_.webhook, model_, admission_, inventory_.specs);
  }
  if (model_.extras().refusal.empty() && !admission.policies().empty()) {
    if (auto refusal = policy_refusal(admission.policies(), model_, &top_, whole_template_of(pods), inventory)) {
      model_.change_extras().refusal = std::move(*refusal);
    }
  }
  if (!model_.extras().refusal.empty()) pods.holder.pod.change_extras().refusal = model_.extras().refusal;
}

void PodMaker::admit(Pod& pod, const SharedSpec& written) {
  pod.spec = written;
  const tl::expected<SharedSpec, std::string> admitted = admission_.try_admit(pod);
  if (admitted && changes_.empty()) {
    pod.spec = *admitted;
    return;
  }
  PodSpec spec = admitted ? **admitted : *written;
  if (!admitted) {
    pod.change_extras().refusal = admitted.error();
    apply_pod_defaults(spec);
  }
  changes_.apply_to(spec, pod.meta.ns, inventory_);
  pod.spec = inventory_.specs.intern(std::move(spec));
}

/// Admission copies labels into the terms that have matchLabelKeys, so such a pod is admitted on its own.
void PodMaker::set_own_label(Pod& pod, std::string_view key, std::string_view value) {
  pod.meta.labels.set(key, value);
  if (!reads_own_labels(*written_)) return;
  admit(pod, written_);
  if (changes_.webhook == nullptr || !pod.extras().refusal.empty()) return;
  // The pod has the webhook's labels already, and must not get them twice.
  Meta own = std::exchange(pod.meta, as_created_);
  pass_through(*changes_.webhook, pod, admission_, inventory_.specs);
  pod.meta = std::move(own);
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
  if (!controller_.claim_templates.empty()) mount_own_claims(pod, existing);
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

void PodMaker::mount_own_claims(Pod& pod, const Pod* existing) {
  PodSpec spec = *pod.spec;
  std::vector<Volume> own;
  for (const Workload::ClaimTemplate& model : controller_.claim_templates) {
    std::string name = fmt::format("{}-{}", model.name, pod.meta.name);
    // An operator may have named its pods' claims in another way.
    if (existing != nullptr && controller_.meta.controller) {
      const auto mounted = std::ranges::find(existing->spec->volumes, model.name, &Volume::name);
      if (mounted != existing->spec->volumes.end() && !mounted->claim.empty()) name = mounted->claim;
    }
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
