#include "kube/read/not_objects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "doc/stray_text.hpp"
#include "kube/api/fields.hpp"
#include "kube/api/kinds.hpp"

namespace koord::kube {
namespace {

constexpr std::string_view render_kustomize = "give the output of kubectl kustomize";
constexpr std::string_view render_helm = "give the output of helm template";

struct UnrenderedKind {
  std::string_view group, kind, hint;
};

constexpr UnrenderedKind unrendered_kinds[] = {
    {"kustomize.config.k8s.io", "Kustomization", render_kustomize},
    {"kustomize.config.k8s.io", "Component", render_kustomize},
    {"", "Kustomization", render_kustomize},
    {"kustomize.toolkit.fluxcd.io", "Kustomization", "give the output of flux build kustomization"},
    {"helm.toolkit.fluxcd.io", "HelmRelease", render_helm},
    {"helm.fluxcd.io", "HelmRelease", render_helm},
    {"helm.cattle.io", "HelmChart", render_helm},
    {"argoproj.io", "Application", "give the output of argocd app manifests"},
    {"argoproj.io", "ApplicationSet", "give the output of argocd app manifests for each application"},
    {"fleet.cattle.io", "GitRepo", "give the manifests that it deploys"},
    {"kappctrl.k14s.io", "App", "give the manifests that it deploys"},
    {"packaging.carvel.dev", "PackageInstall", "give the manifests that it deploys"},
    {"template.openshift.io", "Template", "give the output of oc process"},
    {"skaffold", "Config", "give the output of skaffold render"},
};

/// A key that tells what a file without a kind is.
constexpr std::pair<std::string_view, std::string_view> telling_keys[] = {
    {"appVersion", "this is a Helm chart: give the output of helm template"},
    {"replicaCount", "these are a Helm chart's values: give the output of helm template"},
    {"releases", "this is a helmfile: give the output of helmfile template"},
    {"resources", "if this is a kustomization, give the output of kubectl kustomize"},
    {"bases", "this is a kustomization: give the output of kubectl kustomize"},
    {"object", "if this is an event of a watch, save a list instead"},
};

/// Beside built_in_kinds(), all that these versions have. In any other version, a kind is not judged.
constexpr std::pair<std::string_view, std::string_view> unread_kinds[] = {
    {"v1", "Binding ComponentStatus ConfigMap Endpoints Event PodTemplate Secret ServiceAccount"},
    {"apps/v1", "ControllerRevision"},
    {"batch/v1", ""},
    {"policy/v1", "Eviction"},
    {"scheduling.k8s.io/v1", ""},
    {"node.k8s.io/v1", ""},
    {"storage.k8s.io/v1", "VolumeAttributesClass"},
    {"resource.k8s.io/v1", ""},
};

void refuse_status(const doc::Field& status) {
  const std::string_view reason = status["reason"].string("");
  // The message of these two quotes the request's values.
  const bool may_quote = reason != "Invalid" && reason != "BadRequest";
  status.fail(fmt::format("is the API server's reply, and holds no objects: {}",
                          may_quote ? status["message"].string(reason) : reason),
              "mend the request, and save the objects again");
}

void refuse_unrendered(const Object& object) {
  for (const UnrenderedKind& source : unrendered_kinds) {
    if (source.kind != object.kind || source.group != object.group()) continue;
    object.field.fail("is not rendered, so its objects cannot be read", std::string(source.hint));
  }
}

void refuse_unknown_kind(const Object& object) {
  const doc::Field field = object.field["kind"];
  if (!std::ranges::all_of(object.kind, [](unsigned char letter) { return std::isalnum(letter) != 0; })) {
    field.fail("is not the name of a kind");
  }
  for (const auto& [api_version, unread] : unread_kinds) {
    if (api_version != object.api_version) continue;
    std::vector<std::string_view> kinds = split(unread, " ");
    for (const BuiltInKind& kind : built_in_kinds()) {
      if (kind.api_version == api_version) kinds.push_back(kind.name);
    }
    if (std::ranges::count(kinds, object.kind) > 0) return;
    field.fail(fmt::format("Kubernetes has no such kind in {}", api_version), did_you_mean(object.kind, kinds));
  }
}

}  // namespace

void refuse_document_without_kind(const doc::Field& document) {
  if (document.type() != doc::Type::object) {
    document.fail("expected a Kubernetes object, with apiVersion and kind",
                  doc::stray_text_hint(document.value().text()));
  }
  for (const doc::Field member : document.members()) {
    const std::string hint = doc::stray_key_hint(member.key());
    if (!hint.empty()) throw Error::bad_input("is not a Kubernetes object", member.line_place(), hint);
  }
  for (const auto& [key, hint] : telling_keys) {
    if (document[key]) document["kind"].fail("is missing", std::string(hint));
  }
  document["kind"].fail("is missing", "each document must be a Kubernetes object or a list of them");
}

void refuse_if_not_an_object(const Object& object) {
  if (object.kind == "Status" && (object.group().empty() || object.group() == "meta.k8s.io"))
    refuse_status(object.field);
  if (object.group() == "meta.k8s.io" || object.kind == "APIVersions" || object.kind == "APIGroup") {
    object.field.fail("only describes objects, and does not hold them", "save them with kubectl get -o json");
  }
  if (is_dumped(object.field)) return;
  refuse_unrendered(object);
  const BuiltInKind* known = find_built_in_kind(object.kind);
  if (known == nullptr) {
    refuse_unknown_kind(object);
  } else if (object.api_version.empty()) {
    object.field["apiVersion"].fail("is missing", fmt::format("use {}", known->api_version));
  }
}

}  // namespace koord::kube
