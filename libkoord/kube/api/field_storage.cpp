#include "kube/api/field_storage.hpp"

#include <unordered_map>
#include <vector>

#include "base/text.hpp"

namespace koord::kube {
namespace {

// The defaults are those of pkg/apis/core/v1/defaults.go that reach a template. A Pod gets a few more.
constexpr StorageRule field_rules[] = {
    {"metadata", "", Storage::embedded},
    {"labels", "", Storage::strings},
    {"annotations", "", Storage::strings},
    {"deletionGracePeriodSeconds", "", Storage::pointer},
    {"controller", "ownerReferences", Storage::pointer},
    {"blockOwnerDeletion", "ownerReferences", Storage::pointer},
    {"$patch", "", Storage::dropped},  // a ControllerRevision's data is a patch

    {"dnsPolicy", "spec", Storage::plain, "ClusterFirst"},
    {"restartPolicy", "spec", Storage::plain, "Always"},
    {"schedulerName", "spec", Storage::plain, "default-scheduler"},
    {"terminationGracePeriodSeconds", "spec", Storage::pointer, "30"},
    {"securityContext", "spec", Storage::embedded},
    {"serviceAccount", "spec", Storage::service_account},
    {"nodeSelector", "spec", Storage::strings},
    {"overhead", "spec", Storage::amounts},
    {"activeDeadlineSeconds", "", Storage::pointer},
    {"automountServiceAccountToken", "", Storage::pointer},
    {"enableServiceLinks", "", Storage::pointer},
    {"hostUsers", "", Storage::pointer},
    {"priority", "", Storage::pointer},
    {"runtimeClassName", "", Storage::pointer},
    {"setHostnameAsFQDN", "", Storage::pointer},
    {"shareProcessNamespace", "", Storage::pointer},
    {"value", "options", Storage::pointer},
    {"tolerationSeconds", "", Storage::pointer},
    {"matchLabels", "", Storage::strings},
    {"preference", "", Storage::embedded},

    {"imagePullPolicy", "", Storage::pull_policy},
    {"terminationMessagePath", "", Storage::plain, "/dev/termination-log"},
    {"terminationMessagePolicy", "", Storage::plain, "File"},
    {"resources", "containers", Storage::embedded},
    {"resources", "initContainers", Storage::embedded},
    {"requests", "resources", Storage::amounts},
    {"limits", "resources", Storage::amounts},
    {"protocol", "ports", Storage::plain, "TCP"},
    {"timeoutSeconds", "", Storage::plain, "1"},
    {"periodSeconds", "", Storage::plain, "10"},
    {"successThreshold", "", Storage::plain, "1"},
    {"failureThreshold", "", Storage::plain, "3"},
    {"path", "httpGet", Storage::plain, "/"},
    {"scheme", "httpGet", Storage::plain, "HTTP"},
    {"apiVersion", "fieldRef", Storage::plain, "v1"},
    {"divisor", "", Storage::amount_or_zero},
    {"optional", "fileKeyRef", Storage::plain},
    {"optional", "", Storage::pointer},

    {"allowPrivilegeEscalation", "", Storage::pointer},
    {"fsGroup", "", Storage::pointer},
    {"hostProcess", "", Storage::pointer},
    {"privileged", "", Storage::pointer},
    {"readOnlyRootFilesystem", "", Storage::pointer},
    {"runAsGroup", "", Storage::pointer},
    {"runAsNonRoot", "", Storage::pointer},
    {"runAsUser", "", Storage::pointer},
    {"localhostProfile", "", Storage::pointer},

    {"emptyDir", "", Storage::embedded},  // a volume with no source gets this one
    {"sizeLimit", "", Storage::amount},
    {"defaultMode", "", Storage::pointer, "420"},
    {"mode", "items", Storage::pointer},
    {"expirationSeconds", "serviceAccountToken", Storage::pointer, "3600"},
    {"pullPolicy", "image", Storage::pull_policy},
    {"volumeAttributes", "", Storage::strings},
    {"readOnly", "csi", Storage::pointer},
    {"fsType", "csi", Storage::pointer},
    {"options", "flexVolume", Storage::strings},
    {"lun", "fc", Storage::pointer},
    {"iscsiInterface", "", Storage::plain, "default"},
    {"pool", "rbd", Storage::plain, "rbd"},
    {"user", "rbd", Storage::plain, "admin"},
    {"keyring", "rbd", Storage::plain, "/etc/ceph/keyring"},
    {"cachingMode", "azureDisk", Storage::pointer, "ReadWrite"},
    {"fsType", "azureDisk", Storage::pointer, "ext4"},
    {"kind", "azureDisk", Storage::pointer, "Shared"},
    {"fsType", "scaleIO", Storage::plain, "xfs"},
    {"storageMode", "scaleIO", Storage::plain, "ThinProvisioned"},

    {"storageClassName", "", Storage::pointer},
    {"volumeAttributesClassName", "", Storage::pointer},
    {"volumeMode", "", Storage::pointer, "Filesystem"},
    {"apiGroup", "", Storage::pointer},
    {"namespace", "dataSourceRef", Storage::pointer},
    {"apiVersion", "volumeClaimTemplates", Storage::dropped},
    {"kind", "volumeClaimTemplates", Storage::dropped},
    {"status", "volumeClaimTemplates", Storage::dropped},
    {"parameters", "", Storage::strings},
};

}  // namespace

const StorageRule& storage_rule_for(std::string_view key, std::string_view parent) {
  static const auto rules_by_key = [] {
    std::unordered_map<std::string_view, std::vector<StorageRule>> rules;
    for (const StorageRule& rule : field_rules) rules[rule.key].push_back(rule);
    return rules;
  }();
  static constexpr StorageRule plain;
  const auto found = rules_by_key.find(key);
  if (found == rules_by_key.end()) return plain;
  for (const StorageRule& rule : found->second) {
    if (rule.parent.empty() || rule.parent == parent) return rule;
  }
  return plain;
}

/// An image with neither a tag nor a digest is `latest`. A name that is no valid reference has no tag at all.
std::string_view default_pull_policy(std::string_view image) {
  const std::string_view name = image.substr(0, image.find('@'));
  const std::size_t colon = name.find(':', name.rfind('/') + 1);
  std::string_view path = name.substr(0, colon);
  if (const std::size_t slash = path.find('/'); slash != std::string_view::npos) path.remove_prefix(slash + 1);
  const bool is_valid =
      !path.empty() && path.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-/") == std::string_view::npos;
  const bool is_latest = colon == std::string_view::npos ? name == image : name.substr(colon) == ":latest";
  return is_valid && is_latest ? "Always" : "IfNotPresent";
}

bool is_zero_value(doc::Type type, std::string_view text) {
  return text.empty() || (type == doc::Type::number && text == "0") || (type == doc::Type::boolean && text == "false");
}

std::string_view merge_key_of(std::string_view list) {
  if (list == "ports") return "containerPort";
  if (list == "volumeMounts") return "mountPath";
  if (list == "volumeDevices") return "devicePath";
  if (list == "hostAliases") return "ip";
  if (list == "topologySpreadConstraints") return "topologyKey";
  const bool is_by_name = is_one_of(list, {"containers", "initContainers", "env", "volumes", "imagePullSecrets",
                                           "schedulingGates", "resourceClaims"});
  return is_by_name ? "name" : "";
}

}  // namespace koord::kube
