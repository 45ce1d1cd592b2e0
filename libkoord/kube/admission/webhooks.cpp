#include "kube/admission/webhooks.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "base/text.hpp"
#include "kube/api/injection_switches.hpp"

namespace koord::kube {
namespace {

/// Keeps those that pass the test, unless none does.
template <typename T, typename Test>
void prefer(std::vector<T>& candidates, Test test) {
  if (std::ranges::any_of(candidates, test)) std::erase_if(candidates, std::not_fn(test));
}

bool asks_for_a_sidecar(const Labels& switches) {
  return std::ranges::any_of(
      switches, [](const Labels::Entry& entry) { return !is_one_of(entry.second, {"false", "disabled"}); });
}

}  // namespace

Meta meta_of_new_pods(const Workload& workload) {
  return {.name = workload.meta.name,
          .ns = workload.meta.ns,
          .labels = workload.pod.meta.labels,
          .annotations = workload.pod.meta.annotations};
}

Webhooks::Webhooks(Inventory& inventory) : inventory_(inventory) {
  using enum RequestFilter::WithoutRules;
  for (const CustomObject& configuration : inventory.custom_of("MutatingWebhookConfiguration")) {
    for (const doc::Field webhook : configuration.meta.document.root()["webhooks"].items()) {
      // The VerticalPodAutoscalers themselves say what this one does.
      if (webhook["name"].string() == "vpa.k8s.io") continue;
      if (is_koordinators_pod_webhook(webhook["name"].string())) continue;
      webhooks_.push_back({"the mutating webhook " + webhook["name"].text(),
                           &configuration.meta,
                           {RequestFilter(webhook, nothing)},
                           !webhook["matchConditions"].items().empty()});
    }
  }
  for (const CustomObject& binding : inventory.custom_of("MutatingAdmissionPolicyBinding")) {
    const doc::Field bound_as = binding.meta.document.root()["spec"];
    const CustomObject* policy = inventory.custom_of("MutatingAdmissionPolicy").find(bound_as["policyName"].string());
    if (policy == nullptr) continue;
    const doc::Field spec = policy->meta.document.root()["spec"];
    webhooks_.push_back(
        {"MutatingAdmissionPolicy " + policy->meta.name,
         &binding.meta,
         {RequestFilter(spec["matchConstraints"], nothing), RequestFilter(bound_as["matchResources"], everything)},
         !spec["matchConditions"].items().empty()});
  }
}

std::vector<bool> Webhooks::seen_by(const Meta& pod) const {
  std::vector<bool> seen;
  for (const Webhook& webhook : webhooks_) {
    seen.push_back(std::ranges::all_of(webhook.filters, [&](const RequestFilter& filter) {
      return filter.matches(AdmissionRequest::to_create(pod), inventory_);
    }));
  }
  return seen;
}

bool Webhooks::any_sees(const Meta& pod) const {
  const std::vector<bool> seen = seen_by(pod);
  return std::find(seen.begin(), seen.end(), true) != seen.end();
}

Labels Webhooks::switches_of(const Meta& pod) const {
  const Namespace* ns = inventory_.namespaces.find(pod.ns);
  Labels switches;
  // The pod's own word overrides its namespace's.
  for (const Labels* source :
       {ns != nullptr ? &ns->meta.annotations : &pod.annotations, &pod.annotations, &pod.labels}) {
    for (const auto& [key, value] : *source) {
      if (is_injection_switch(key)) switches.set(key, value);
    }
  }
  return switches;
}

bool Webhooks::treat_alike(const Meta& pod, const Meta& other) const {
  return switches_of(pod) == switches_of(other) && seen_by(pod) == seen_by(other);
}

const std::vector<Webhooks::Witness>& Webhooks::witnesses() {
  if (witnesses_) return *witnesses_;
  witnesses_.emplace();
  std::unordered_set<const Workload*> heard;
  for (const Pod& pod : inventory_.pods) {
    if (pod.meta.is_raw() || pod.finished || pod.meta.terminating) continue;
    const Workload* top = inventory_.top_controller_of(pod.meta);
    if (top == nullptr || top->stands_for_its_owner || (top->meta.is_raw() && top->live == nullptr)) continue;
    if (!heard.insert(top).second) continue;
    const Workload& live = top->live != nullptr ? *top->live : *top;
    std::vector<const Workload*> templates{&live};
    if (const Workload* own = inventory_.controller_of(pod.meta); own != nullptr && own != top)
      templates.push_back(own);
    PodChanges added = PodChanges::containers_added(pod, templates);
    added.add_placement_rules(pod, templates);
    const Meta as_created = meta_of_new_pods(live);
    witnesses_->push_back({&pod, std::move(added), seen_by(as_created), switches_of(as_created)});
  }
  return *witnesses_;
}

void Webhooks::report_unseen(const Webhook& webhook, const Place& place) {
  const std::string message =
      fmt::format("{} may change new pods, and no running pod of the input shows how", webhook.title);
  const bool is_in_the_cluster = !webhook.configuration->is_raw() || webhook.configuration->is_update;
  if (is_in_the_cluster && !webhook.has_conditions) {
    inventory_.notes.gap("webhook-not-called", place, message, "add what it adds to the manifest");
  } else {
    inventory_.notes.warn("webhook-not-called", place, message);
  }
}

PodChanges Webhooks::additions_for(const Meta& pod, const PodSpec& spec, bool is_of_the_release, const Place& place) {
  PodChanges additions;
  const std::vector<bool> seen = seen_by(pod);
  const Labels switches = switches_of(pod);
  for (std::size_t at = 0; at < webhooks_.size(); ++at) {
    if (!seen[at]) continue;
    const Webhook& webhook = webhooks_[at];
    std::vector<const Witness*> like;
    bool has_seen_any = false;
    for (const Witness& witness : witnesses()) {
      has_seen_any = has_seen_any || witness.seen_by[at];
      if (witness.seen_by[at] && witness.switches == switches) like.push_back(&witness);
    }
    if (like.empty()) {
      if (is_of_the_release && (!has_seen_any || asks_for_a_sidecar(switches))) report_unseen(webhook, place);
      continue;
    }
    // What a pod got from a webhook that the new one does not meet says nothing of this one.
    prefer(like, [&](const Witness* witness) {
      return std::equal(seen.begin(), seen.end(), witness->seen_by.begin(), std::greater_equal<bool>());
    });
    prefer(like, [&](const Witness* witness) { return witness->pod->meta.created >= webhook.configuration->created; });
    prefer(like, [&](const Witness* witness) { return witness->pod->spec->host_network == spec.host_network; });
    prefer(like, [&](const Witness* witness) { return witness->pod->meta.ns == pod.ns; });
    PodChanges common = like.front()->added, of_any;
    for (const Witness* witness : like) {
      common.keep_common(witness->added);
      of_any.add_all(witness->added);
    }
    additions.add_all(common);
    if (is_of_the_release && common.adds_nothing() && !of_any.adds_nothing()) {
      inventory_.notes.warn("webhook-not-called", place,
                            fmt::format("only some pods that {} has seen have {}, so new pods are taken to lack that",
                                        webhook.title, of_any.additions_text()));
    }
  }
  return additions;
}

}  // namespace koord::kube
