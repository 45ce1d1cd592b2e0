#pragma once

#include <memory>
#include <string>
#include <vector>

#include "doc/field.hpp"

namespace koord::kube {

/// One value that Pod Security admission looks at and PodSpec does not have.
struct SecuritySetting {
  enum class Field {
    added_capability,
    allow_privilege_escalation,
    app_armor_annotation,
    app_armor_profile,
    dropped_capability,
    host_namespace,  // the value is "hostPID" or "hostIPC"
    host_process,
    privileged,
    probe_host,
    proc_mount,
    run_as_non_root,
    run_as_user,
    se_linux_role,
    se_linux_type,
    se_linux_user,
    seccomp_annotation,
    seccomp_profile,
    sysctl,
    volume_source,
  };

  Field field;
  /// The name of the container or the volume, or the annotation's key. It is empty for a setting of the whole pod.
  std::string holder;
  std::string value;
};

/// Those that a pod sets: its own first, then its init containers', then its other containers'.
using SecuritySettings = std::vector<SecuritySetting>;

/// Takes a Pod or a template. It never returns null.
std::shared_ptr<const SecuritySettings> decode_security_settings(const doc::Field& pod);

/// Whether Pod Security admission reads a pod's annotation with this key.
bool pod_security_reads(std::string_view annotation);

}  // namespace koord::kube
