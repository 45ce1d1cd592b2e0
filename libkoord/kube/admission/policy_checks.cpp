#include "kube/admission/policy_checks.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "doc/tree_builder.hpp"
#include "kube/admission/policy_variables.hpp"
#include "kube/api/last_applied.hpp"
#include "kube/api/stored_form.hpp"
#include "kube/api/template_digest.hpp"

namespace koord::kube {
namespace {

/// An object of the input that is to be created or updated.
struct AppliedObject {
  std::string_view api_version;
  /// Either may be absent.
  doc::Field manifest, live;
};

AppliedObject as_applied(const Workload& workload, std::string_view kind) {
  if (workload.stands_for_its_owner || !workload.meta.is_raw()) return {};
  const doc::Field live = workload.live != nullptr ? workload.live->meta.document.root() : doc::Field();
  const bool is_whole = live && !has_trimmed_template(live, kind);
  return {workload.api_version(), workload.meta.document.root(), is_whole ? live : doc::Field()};
}

AppliedObject as_applied(const CustomObject& object, std::string_view) {
  if (object.manifest.root()) return {object.api_version, object.manifest.root(), object.live.root()};
  return {object.api_version, object.meta.is_raw() ? object.meta.document.root() : doc::Field()};
}

template <typename T>
AppliedObject as_applied(const T& object, std::string_view kind) {
  if (!object.meta.is_raw() || kind == "Pod" || kind == "Node") return {};
  return {find_built_in_kind(kind)->api_version, object.meta.document.root()};
}

/// Of a kind that is not read, only its name tells.
bool seems_cluster_wide(std::string_view kind) {
  return kind.starts_with("Cluster") || kind.ends_with("Class") || kind.ends_with("WebhookConfiguration") ||
         is_one_of(kind, {"APIService", "CustomResourceDefinition"});
}

/// kubectl and Helm send no request for an object that stays as it is.
bool changes_nothing(const AppliedObject& object) {
  if (!object.live) return false;
  doc::TreeBuilder tree;
  const doc::Field annotations = object.manifest["metadata"]["annotations"];
  const doc::Value manifest = tree.with(tree.without(object.manifest.value(), "status"), {"metadata", "annotations"},
                                        tree.without(annotations.value(), last_applied_annotation));
  return already_holds(object.live.value(), manifest) &&
         already_holds(object.manifest["spec"]["template"].value(), object.live["spec"]["template"].value());
}

void report_doubt(const std::string& doubt, const Place& place, Notes& notes) {
  if (doubt.empty()) return;
  notes.gap("validating-policy-not-run", place, doubt, "ask the cluster, with kubectl apply --dry-run=server");
}

}  // namespace

std::vector<RefusedObject> refused_by_policies(const ValidatingPolicies& policies, Inventory& inventory) {
  std::vector<RefusedObject> refused;
  if (policies.empty()) return refused;
  for_each_list(std::as_const(inventory), [&](std::string_view kind, const auto& list) {
    for (const auto& each : list) {
      const Meta& meta = each.meta;
      const AppliedObject object = as_applied(each, kind);
      if (!object.manifest || changes_nothing(object)) continue;
      const Labels labels = Labels::decode(object.manifest["metadata"]["labels"]);
      const Labels old_labels = object.live ? Labels::decode(object.live["metadata"]["labels"]) : labels;
      const bool is_cluster_wide = kind != "Cluster" && seems_cluster_wide(kind);
      const AdmissionRequest request{
          object.api_version, kind,   is_cluster_wide ? std::string_view() : meta.ns,
          meta.name,          labels, meta.is_update && !meta.is_hook ? &old_labels : nullptr};
      const ValidatingPolicies::Verdict verdict = policies.judge(
          request, [&] { return variables_of_manifest(request, object.manifest, object.live, inventory); });
      report_doubt(verdict.doubt, meta.place(kind), inventory.notes);
      if (!verdict.denial.empty()) refused.push_back({fmt::format("{} {}", kind, meta.key()), verdict.denial});
    }
  });
  return refused;
}

std::optional<std::string> policy_refusal(const ValidatingPolicies& policies, const Pod& pod, const Workload* maker,
                                          const doc::Field& written, Inventory& inventory) {
  const ValidatingPolicies::Verdict verdict = policies.judge(AdmissionRequest::to_create(pod.meta), [&] {
    if (written) return variables_of_pod(pod, written, inventory);
    cel::Variables variables = variables_of_pod(pod, {}, inventory);
    variables.front().second = cel::Value::unknown(maker != nullptr ? "the input lacks parts of the pod's template"
                                                                    : "it comes after too many Pods in the input");
    return variables;
  });
  if (!verdict.denial.empty()) return verdict.denial;
  if (verdict.doubt.empty()) return std::nullopt;
  // The cluster has admitted pods of a template that it runs, and an operator knows what its own pods need.
  if (maker != nullptr && (pod.has_stored_template || maker->stands_for_its_owner)) {
    inventory.notes.assume("policy-passed", fmt::format("{}, and is taken to allow such pods", verdict.doubt));
  } else {
    report_doubt(verdict.doubt, maker != nullptr ? maker->meta.place(maker->kind_name()) : pod.meta.place("Pod"),
                 inventory.notes);
  }
  return std::nullopt;
}

}  // namespace koord::kube
