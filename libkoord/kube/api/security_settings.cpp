#include "kube/api/security_settings.hpp"

namespace koord::kube {
namespace {

constexpr std::string_view app_armor_prefix = "container.apparmor.security.beta.kubernetes.io/";

bool is_seccomp_annotation(std::string_view key) {
  return key == "seccomp.security.alpha.kubernetes.io/pod" ||
         key.starts_with("container.seccomp.security.alpha.kubernetes.io/");
}

class SettingsDecoder {
 public:
  explicit SettingsDecoder(const doc::Field& pod) : annotations_(pod["metadata"]["annotations"]), spec_(pod["spec"]) {}

  SecuritySettings decode() {
    for (const char* key : {"hostPID", "hostIPC"}) {
      if (spec_[key].boolean(false)) settings_.push_back({Field::host_namespace, "", key});
    }
    add_context(spec_["securityContext"], "");
    for (const char* list : {"initContainers", "containers"}) {
      for (const doc::Field container : spec_[list].items()) add_container(container);
    }
    for (const doc::Field volume : spec_["volumes"].items()) {
      for (const doc::Field source : volume.members()) {
        if (source.type() != doc::Type::object) continue;
        settings_.push_back({Field::volume_source, volume["name"].text(), std::string(source.key())});
      }
    }
    for (const doc::Field annotation : annotations_.members()) {
      if (annotation.key().starts_with(app_armor_prefix))
        add(Field::app_armor_annotation, annotation.key(), annotation);
      if (is_seccomp_annotation(annotation.key())) add(Field::seccomp_annotation, annotation.key(), annotation);
    }
    return std::move(settings_);
  }

 private:
  using Field = SecuritySetting::Field;

  void add(Field field, std::string_view holder, const doc::Field& value) {
    const std::string_view text = value ? value.value().text() : "";
    if (!text.empty()) settings_.push_back({field, std::string(holder), std::string(text)});
  }

  void add_context(const doc::Field& context, std::string_view holder) {
    if (!context) return;
    add(Field::allow_privilege_escalation, holder, context["allowPrivilegeEscalation"]);
    add(Field::app_armor_profile, holder, context["appArmorProfile"]["type"]);
    add(Field::host_process, holder, context["windowsOptions"]["hostProcess"]);
    add(Field::privileged, holder, context["privileged"]);
    add(Field::proc_mount, holder, context["procMount"]);
    add(Field::run_as_non_root, holder, context["runAsNonRoot"]);
    add(Field::run_as_user, holder, context["runAsUser"]);
    add(Field::se_linux_role, holder, context["seLinuxOptions"]["role"]);
    add(Field::se_linux_type, holder, context["seLinuxOptions"]["type"]);
    add(Field::se_linux_user, holder, context["seLinuxOptions"]["user"]);
    add(Field::seccomp_profile, holder, context["seccompProfile"]["type"]);
    for (const doc::Field name : context["capabilities"]["add"].items()) add(Field::added_capability, holder, name);
    for (const doc::Field name : context["capabilities"]["drop"].items()) add(Field::dropped_capability, holder, name);
    for (const doc::Field sysctl : context["sysctls"].items()) add(Field::sysctl, holder, sysctl["name"]);
  }

  void add_container(const doc::Field& container) {
    const std::string_view name = container["name"].string("");
    const doc::Field context = container["securityContext"], lifecycle = container["lifecycle"];
    add_context(context, name);
    if (!context["appArmorProfile"] && inherits_unconfined_annotation(name)) {
      settings_.push_back({Field::app_armor_profile, std::string(name), "Unconfined"});
    }
    for (const doc::Field& handler : {container["livenessProbe"], container["readinessProbe"],
                                      container["startupProbe"], lifecycle["postStart"], lifecycle["preStop"]}) {
      if (!handler) continue;
      add(Field::probe_host, name, handler["httpGet"]["host"]);
      add(Field::probe_host, name, handler["tcpSocket"]["host"]);
    }
  }

  /// The API server copies a container's AppArmor annotation to its field, unless the pod's field says the same.
  bool inherits_unconfined_annotation(std::string_view container) const {
    if (!annotations_) return false;
    const std::string key = std::string(app_armor_prefix).append(container);
    return annotations_[key].string("") == "unconfined" && spec_["os"]["name"].string("") != "windows" &&
           spec_["securityContext"]["appArmorProfile"]["type"].string("") != "Unconfined";
  }

  doc::Field annotations_;
  doc::Field spec_;
  SecuritySettings settings_;
};

}  // namespace

std::shared_ptr<const SecuritySettings> decode_security_settings(const doc::Field& pod) {
  thread_local const auto none = std::make_shared<const SecuritySettings>();
  SecuritySettings settings = SettingsDecoder(pod).decode();
  return settings.empty() ? none : std::make_shared<const SecuritySettings>(std::move(settings));
}

bool pod_security_reads(std::string_view annotation) {
  return annotation.starts_with(app_armor_prefix) || is_seccomp_annotation(annotation);
}

}  // namespace koord::kube
