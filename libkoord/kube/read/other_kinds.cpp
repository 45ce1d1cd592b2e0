#include "kube/read/other_kinds.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "kube/api/fields.hpp"

namespace koord::kube {
namespace {

bool holds_pod_spec(const doc::Value& value) {
  if (const doc::Value* containers = value.find("containers"); containers && containers->type() == doc::Type::array) {
    const auto items = containers->children();
    if (std::any_of(items.begin(), items.end(), [](const doc::Value& item) { return item.find("image"); })) return true;
  }
  const auto children = value.children();
  return std::any_of(children.begin(), children.end(), holds_pod_spec);
}

struct PolicyKind {
  std::string_view group, kind;
  Scope scope;
};

constexpr PolicyKind policy_kinds[] = {
    {"autoscaling", "HorizontalPodAutoscaler", Scope::namespaced},
    {"keda.sh", "ScaledObject", Scope::namespaced},
};

struct Caveat {
  std::string_view kind, code, text;
};

constexpr Caveat caveats[] = {
    {"VerticalPodAutoscaler", "vpa-not-run", "autoscalers are not run: requests are taken as written"},
    {"MutatingWebhookConfiguration", "webhook-not-called", "admission webhooks are not called, so they change no pod"},
    {"MutatingAdmissionPolicy", "mutating-policy-not-run", "admission policies are not run, so they change no pod"},
    {"ValidatingAdmissionPolicy", "validating-policy-not-run", "admission policies are not run, so they refuse no pod"},
    {"ClusterColocationProfile", "colocation-profile-not-run",
     "Koordinator's webhook is not run, so profiles change no pod"},
    {"DeviceTaintRule", "device-taints-ignored",
     "device taints are behind a feature gate that is off, so they are ignored"},
    {"NodePool", "nodes-not-provisioned", "nodes are not provisioned: only the Nodes of the input exist"},
};

}  // namespace

bool is_built_in_group(std::string_view group) {
  // A group without a dot cannot be an add-on's, so a misspelt "app/v1" is caught too.
  return group.find('.') == std::string_view::npos ||
         is_one_of(group, {"scheduling.k8s.io", "node.k8s.io", "storage.k8s.io", "resource.k8s.io",
                           "kubescheduler.config.k8s.io"});
}

std::optional<Scope> scope_of_plugin_object(const Object& object) {
  const std::string_view group = object.group();
  if (is_one_of(group, {"scheduling.sigs.k8s.io", "scheduling.x-k8s.io"})) return Scope::namespaced;
  if (is_one_of(group, {"scheduling.koordinator.sh", "slo.koordinator.sh", "topology.node.k8s.io"}))
    return Scope::cluster;
  return std::nullopt;
}

std::optional<Scope> scope_of_policy_object(const Object& object) {
  for (const PolicyKind& known : policy_kinds) {
    if (known.kind == object.kind && known.group == object.group()) return known.scope;
  }
  return std::nullopt;
}

void account_for_other_kind(const Object& object, Notes& notes) {
  const doc::Field& field = object.field;
  for (const Caveat& caveat : caveats) {
    if (caveat.kind != object.kind) continue;
    notes.warn(caveat.code, field.place(), caveat.text);
    return;
  }
  const doc::Value* spec = field.value().find("spec");
  if (spec == nullptr || object.kind == "CustomResourceDefinition" || !holds_pod_spec(*spec)) return;
  if (!is_dumped(field)) {
    notes.gap("unknown-workload", field.place(), fmt::format("the pods that a {} makes are not modelled", object.kind),
              "leave it out, or describe its pods with a Deployment or a Job");
    return;
  }
  notes.warn("unknown-controller", field.place(),
             fmt::format("the controller of a {} is not modelled: only the pods in the input count", object.kind));
}

}  // namespace koord::kube
