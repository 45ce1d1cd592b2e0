#include "kube/controllers/pod_mutations.hpp"

#include <fmt/core.h>

#include "kube/admission/vertical_autoscaler.hpp"
#include "kube/controllers/planner.hpp"

namespace koord::kube {

PodMutations::PodMutations(Inventory& inventory, const PodWebhook* known)
    : inventory_(inventory), webhooks_(inventory), known_(known) {
  for (const CustomObject& autoscaler : inventory.custom_of("VerticalPodAutoscaler")) {
    if (!sets_requests(autoscaler.meta)) continue;
    const doc::Field target = autoscaler.meta.document.root()["spec"]["targetRef"];
    vertical_autoscalers_.try_emplace({target["kind"].string(), autoscaler.meta.ns, target["name"].string()},
                                      &autoscaler.meta);
  }
}

bool PodMutations::may_change_pods() const { return !webhooks_.empty() || known_ != nullptr; }

void PodMutations::report_doubt(const std::string& doubt, const Place& place) {
  if (doubt.empty()) return;
  inventory_.notes.gap("colocation-profile-not-run", place, doubt,
                       "give a manifest of the profile that says what these pods get");
}

void PodMutations::add_vertical_autoscaler(const Workload& workload, PodChanges& changes) {
  if (vertical_autoscalers_.empty()) return;
  const Meta& meta = workload.meta;
  auto found = vertical_autoscalers_.find({meta.controller.kind, meta.ns, meta.controller.name});
  if (found == vertical_autoscalers_.end())
    found = vertical_autoscalers_.find({workload.kind_name(), meta.ns, meta.name});
  if (found == vertical_autoscalers_.end()) return;
  changes.vertical_autoscaler = found->second;
  if (!meta.is_raw() && workload.live == nullptr) return;
  inventory_.notes.assume("requests-recommended",
                          fmt::format("the new pods of {} get the requests that VerticalPodAutoscaler {} recommends",
                                      workload.title(), found->second->key()));
}

PodChanges PodMutations::of_workload(const Workload& workload, std::span<Pod* const> pods,
                                     std::vector<const Workload*> templates) {
  const auto real = std::ranges::find_if(pods, [](const Pod* pod) { return is_active(*pod) && !pod->meta.is_raw(); });
  const bool knows_its_template = !workload.meta.is_raw() || workload.live != nullptr || !templates.empty();
  const Pod* own = real != pods.end() && knows_its_template ? *real : nullptr;
  const bool wants_pods = workload.replicas > 0;
  const bool is_new = wants_pods && (has_new_template(workload) || (workload.meta.is_raw() && own == nullptr));
  const Workload& before = workload.live != nullptr ? *workload.live : workload;
  const Place place = is_new ? workload.meta.place(workload.kind_name()) : Place();

  PodChanges changes;
  if (own != nullptr && (!is_new || webhooks_.treat_alike(meta_of_new_pods(workload), meta_of_new_pods(before)))) {
    templates.insert(templates.end(), {&workload, &before});
    changes = PodChanges::containers_added(*own, templates);
    if (!webhooks_.empty() && webhooks_.any_sees(meta_of_new_pods(before)))
      changes.add_placement_rules(*own, templates);
  } else if (wants_pods && !webhooks_.empty()) {
    changes = webhooks_.additions_for(meta_of_new_pods(workload), *workload.pod.spec, is_new, place);
  }
  if (is_new && !changes.adds_nothing()) {
    inventory_.notes.assume("injected-containers",
                            fmt::format("the new pods of {} get what was added to running pods: {}", workload.title(),
                                        changes.additions_text()));
  }
  if (const std::string doubt = known_ != nullptr ? known_->doubt_about(meta_of_new_pods(workload)) : "";
      !doubt.empty()) {
    if (is_new) report_doubt(doubt, place);
    if (!is_new && own != nullptr && !own->extras().is_outdated) changes.example = own;
  }
  if (changes.example == nullptr) changes.webhook = known_;
  add_vertical_autoscaler(workload, changes);
  return changes;
}

PodChanges PodMutations::of_pod(const Pod& pod) {
  const Place place = pod.meta.place("Pod");
  if (known_ != nullptr) report_doubt(known_->doubt_about(pod.meta), place);
  PodChanges changes = webhooks_.additions_for(pod.meta, *pod.spec, /*is_of_the_release=*/true, place);
  if (!changes.adds_nothing()) {
    inventory_.notes.assume("injected-containers", fmt::format("new Pods in {} get what was added to running pods: {}",
                                                               pod.meta.ns, changes.additions_text()));
  }
  return changes;
}

}  // namespace koord::kube
