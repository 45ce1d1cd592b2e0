#include "kube/operators/take_over.hpp"

#include <set>

#include "base/text.hpp"
#include "kube/api/requests.hpp"
#include "kube/controllers/owners.hpp"

namespace koord::kube {
namespace {

/// `pod` without what the object said of it before: its rules of placement, and its containers' resources.
doc::Value without_stated(doc::Value pod, const doc::Field& live, const doc::Field& stated, doc::TreeBuilder& tree) {
  doc::Value spec = live["spec"].value();
  for (const doc::Field member : stated["spec"].members()) {
    if (!is_one_of(member.key(), {"containers", "initContainers", "volumes"})) spec = tree.without(spec, member.key());
  }
  std::vector<doc::Value> containers;
  for (const doc::Field container : live["spec"]["containers"].items()) {
    bool had_resources = false;
    for (const doc::Field own : stated["spec"]["containers"].items()) {
      had_resources = had_resources || (own["name"].string("") == container["name"].string("") && own["resources"]);
    }
    containers.push_back(had_resources ? tree.without(container.value(), "resources") : container.value());
  }
  return tree.with(pod, {"spec"}, tree.with(spec, {"containers"}, tree.array(containers)));
}

/// Whether the pod has all that the template asks for. The operator may have added more.
bool looks_like(const Pod& pod, const Workload& wanted) {
  PodSpec spec = *wanted.pod.spec;
  apply_pod_defaults(spec);
  const auto runs = [&](const Container& container) {
    const auto own = std::ranges::find(pod.spec->containers, container.name, &Container::name);
    return own != pod.spec->containers.end() && (container.image == "unknown" || container.image == own->image) &&
           (container.requests.empty() || container.requests == own->requests);
  };
  return std::ranges::all_of(spec.containers, runs) && pod.spec->node_selector.includes(spec.node_selector) &&
         (!spec.node_affinity.required || spec.node_affinity.required == pod.spec->node_affinity.required);
}

/// The lowest of their ordinals, if those have no gap.
std::optional<std::int64_t> first_ordinal_of(std::span<Pod* const> pods, const Workload& set) {
  std::set<std::int64_t> ordinals;
  for (const Pod* pod : pods) {
    const std::optional<std::int64_t> ordinal = ordinal_of(pod->meta, set);
    if (!ordinal || *ordinal < 0 || *ordinal > INT32_MAX) return std::nullopt;
    ordinals.insert(*ordinal);
  }
  if (*ordinals.rbegin() - *ordinals.begin() + 1 != std::ssize(ordinals)) return std::nullopt;
  return *ordinals.begin();
}

}  // namespace

std::string second_name_of(const Workload& wanted) {
  return wanted.meta.name + "-" + ascii_lower_case(wanted.meta.controller.kind);
}

Workload& add_wanted_workload(Workload wanted, Inventory& inventory) {
  ObjectList<Workload>& list = inventory.workloads_of(wanted.kind);
  while (list.find(wanted.meta.ns, wanted.meta.name) != nullptr) wanted.meta.name = second_name_of(wanted);
  return list.add(std::move(wanted));
}

void update_made_workload(Workload& made, const WantedWorkload& wanted, const WantedWorkload* before,
                          Inventory& inventory) {
  const doc::Field object = made.meta.document.root(), live = object["spec"]["template"];
  doc::TreeBuilder tree(object.value().line());
  doc::Value pod =
      before != nullptr ? without_stated(live.value(), live, before->stated_template.root(), tree) : live.value();
  pod = template_over(pod, wanted.stated_template.root().value(), tree);
  // The change may be one that only the operator's part of the template shows, such as a new version.
  pod = tree.with(pod, {"metadata", "annotations", "koordctl.koordinator.sh/wanted-template"},
                  tree.string(wanted.workload.template_digest));
  const doc::Document document =
      doc::TreeBuilder::document(tree.with(object.value(), {"spec", "template"}, pod), object, made.kind_name());
  Notes ignored = inventory.notes.with_same_acceptance();
  const Workload changed =
      Workload::decode(document.root(), made.kind, inventory.specs, ignored, /*keep_template=*/true);
  const bool has_changed = before != nullptr ? before->workload.template_digest != wanted.workload.template_digest
                                             : changed.pod.spec != made.pod.spec;
  made.keep_live();
  made.meta.uid.clear();
  made.meta.is_update = true;
  made.stands_for_its_owner = true;
  made.replicas = wanted.workload.replicas;
  if (!has_changed) return;
  made.meta.document = document;
  made.pod = changed.pod;
  made.template_digest = changed.template_digest;
}

bool take_over_pods(std::span<Pod* const> pods, const WantedWorkload& wanted, const WantedWorkload* before,
                    Inventory& inventory) {
  Workload workload = wanted.workload;
  if (workload.kind == Workload::Kind::stateful_set) {
    const std::optional<std::int64_t> first = first_ordinal_of(pods, workload);
    if (!first) return false;
    workload.first_ordinal = *first;
    doc::TreeBuilder tree;
    const doc::Field object = workload.meta.document.root();
    workload.meta.document = doc::TreeBuilder::document(
        tree.with(object.value(), {"spec", "ordinals", "start"}, tree.integer(*first)), object);
  }
  Workload live = before != nullptr ? before->workload : workload;
  live.replicas = std::ssize(pods);
  if (before == nullptr && !looks_like(*pods.front(), workload)) live.template_digest = "of the running pods";
  workload.live = std::make_shared<const Workload>(std::move(live));
  workload.meta.uid.clear();
  workload.meta.is_update = true;
  Workload& added = add_wanted_workload(std::move(workload), inventory);
  for (Pod* pod : pods) {
    pod->meta.controller = {std::string(added.api_version()), std::string(added.kind_name()), added.meta.name};
  }
  // The ReplicaSets that the operator has made would make their pods again.
  const Owner owner = added.meta.controller;
  inventory.workloads_of(Workload::Kind::replica_set).erase_if([&](const Workload& set) {
    return set.meta.ns == added.meta.ns && set.meta.controller.kind == owner.kind &&
           set.meta.controller.name == owner.name;
  });
  return true;
}

}  // namespace koord::kube
