// The Pod Security Standards. The versions and the messages are those of k8s.io/pod-security-admission/policy.

#include "kube/admission/pod_security.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "kube/release/behaviour.hpp"

namespace koord::kube {
namespace {

/// The standards have versions of their own, which a namespace can pin. This is the one that `latest` means.
int newest_standards(const Release& release) {
  constexpr std::pair<Behaviour, int> changes[] = {{Behaviour::pod_security_container_engine, 31},
                                                   {Behaviour::pod_security_tcp_buffers, 32},
                                                   {Behaviour::pod_security_probe_hosts, 34},
                                                   {Behaviour::pod_security_user_namespaces, 35},
                                                   {Behaviour::pod_security_tcp_tuning, 37}};
  int newest = 30;
  for (const auto& [behaviour, version] : changes) {
    if (release.has(behaviour)) newest = version;
  }
  return newest;
}

/// A value that the standards allow from a minor release on.
struct Allowed {
  std::string_view value;
  int since = 0;
};
using AllowedValues = std::initializer_list<Allowed>;

template <typename Range>
std::string in_quotes(const Range& words) {
  return '"' + join(words, "\", \"") + '"';
}

std::string plural_of(std::string_view noun, std::size_t count) {
  return fmt::format("{}{}", noun, count == 1 ? "" : "s");
}

/// Who has a setting that is not allowed, and its values.
struct Offenders {
  bool has_pod = false;
  std::vector<std::string> names;  // of containers, volumes or annotations
  std::set<std::string> values;

  explicit operator bool() const { return has_pod || !names.empty(); }

  void add(const std::string& holder, std::string value) {
    if (holder.empty()) {
      has_pod = true;
    } else if (names.empty() || names.back() != holder) {
      names.push_back(holder);
    }
    values.insert(std::move(value));
  }

  /// `pod and containers "a", "b"`
  std::string who(std::string_view noun = "container") const {
    if (names.empty()) return has_pod ? "pod" : "";
    return fmt::format("{}{} {}", has_pod ? "pod and " : "", plural_of(noun, names.size()), in_quotes(names));
  }

  /// `containers "a", "b" use hostPorts`
  std::string who_uses(std::string_view noun, std::string_view thing) const {
    return fmt::format("{} {} {}", who(noun), names.size() == 1 ? "uses" : "use", plural_of(thing, values.size()));
  }
};

class PodReview {
 public:
  PodReview(const PodSpec& spec, const SecuritySettings& settings, bool is_restricted, int version)
      : spec_(spec), settings_(settings), is_restricted_(is_restricted), version_(version) {}

  /// In the API server's order. A control of the restricted level stands in for the baseline's on the same subject.
  std::vector<std::string> violations() {
    const bool restricts_capabilities = is_restricted_ && version_ >= 22;
    const bool restricts_seccomp = is_restricted_ && version_ >= 19;
    review_app_armor();
    if (!restricts_capabilities) review_baseline_capabilities();
    review_host_namespaces();
    if (!is_restricted_) review_host_paths();
    review_host_ports();
    if (version_ >= 34) review_probe_hosts();
    forbid(Field::privileged, "true", "privileged", "securityContext.privileged=true");
    if (version_ < 35 || (!is_restricted_ && !spec_.has_user_namespace)) review_proc_mount();
    review_se_linux();
    if (version_ < 19) review_seccomp_annotations();
    if (version_ >= 19 && !restricts_seccomp) review_seccomp_values();
    review_sysctls();
    forbid(Field::host_process, "true", "hostProcess", "securityContext.windowsOptions.hostProcess=true");
    if (!is_restricted_) return std::move(violations_);

    const bool has_linux_controls = version_ < 25 || spec_.os != "windows";
    if (version_ >= 8 && has_linux_controls) review_escalation();
    if (restricts_capabilities && has_linux_controls) review_restricted_capabilities();
    if (version_ >= 35) review_proc_mount();
    review_volume_types();
    const bool may_be_root = version_ >= 35 && spec_.has_user_namespace;
    if (!may_be_root) review_non_root();
    if (version_ >= 23 && !may_be_root) forbid(Field::run_as_user, "0", "runAsUser=0", "runAsUser=0");
    if (restricts_seccomp && has_linux_controls) review_restricted_seccomp();
    return std::move(violations_);
  }

 private:
  using Field = SecuritySetting::Field;

  void report(std::string_view control, std::string_view detail) {
    violations_.push_back(fmt::format("{} ({})", control, detail));
  }

  template <typename Test>
  Offenders offenders(Test is_forbidden) const {
    Offenders found;
    for (const SecuritySetting& setting : settings_) {
      if (is_forbidden(setting)) found.add(setting.holder, setting.value);
    }
    return found;
  }

  Offenders setting_to(Field field, std::string_view value) const {
    return offenders([&](const SecuritySetting& setting) { return setting.field == field && setting.value == value; });
  }

  bool allows(AllowedValues allowed, std::string_view value) const {
    return std::ranges::any_of(allowed,
                               [&](const Allowed& one) { return one.value == value && one.since <= version_; });
  }

  Offenders setting_other_than(Field field, AllowedValues allowed) const {
    return offenders(
        [&](const SecuritySetting& setting) { return setting.field == field && !allows(allowed, setting.value); });
  }

  /// The containers that are not among `others`.
  Offenders containers_besides(const Offenders& others) const {
    Offenders found;
    for_each_container(spec_, [&](const Container& container) {
      if (std::ranges::count(others.names, container.name) == 0) found.names.push_back(container.name);
    });
    return found;
  }

  /// The containers that have the field neither themselves nor from the pod.
  Offenders lacking(Field field) const {
    const Offenders setters = setting_other_than(field, {});
    return setters.has_pod ? Offenders() : containers_besides(setters);
  }

  /// `key="value"` for each such annotation that names neither a default profile nor one on the node.
  std::set<std::string> unconfined_annotations(Field field) const {
    std::set<std::string> found;
    for (const SecuritySetting& setting : settings_) {
      if (setting.field != field || setting.value == "runtime/default") continue;
      if (setting.value.starts_with("localhost/") || setting.value == "docker/default") continue;
      found.insert(fmt::format("{}=\"{}\"", setting.holder, setting.value));
    }
    return found;
  }

  /// Returns whether it found any.
  bool forbid(Field field, std::string_view value, std::string_view control, std::string_view assignment) {
    const Offenders found = setting_to(field, value);
    if (found) report(control, fmt::format("{} must not set {}", found.who(), assignment));
    return static_cast<bool>(found);
  }

  void review_app_armor() {
    const Offenders found = setting_other_than(Field::app_armor_profile, {{"RuntimeDefault"}, {"Localhost"}});
    const std::set<std::string> annotations = unconfined_annotations(Field::app_armor_annotation);
    std::vector<std::string> setters, values(found.values.begin(), found.values.end());
    if (found) setters.push_back(found.who());
    if (!annotations.empty()) setters.push_back(plural_of("annotation", annotations.size()));
    values.insert(values.end(), annotations.begin(), annotations.end());
    if (values.empty()) return;
    report(plural_of("forbidden AppArmor profile", values.size()),
           fmt::format("{} must not set AppArmor profile type to {}", join(setters, " and "), in_quotes(values)));
  }

  static std::string must_not_add(const Offenders& found) {
    return fmt::format("{} must not include {} in securityContext.capabilities.add", found.who(),
                       in_quotes(found.values));
  }

  void review_baseline_capabilities() {
    // clang-format off
    const Offenders found = setting_other_than(Field::added_capability, {
        {"AUDIT_WRITE"}, {"CHOWN"}, {"DAC_OVERRIDE"}, {"FOWNER"}, {"FSETID"}, {"KILL"}, {"MKNOD"},
        {"NET_BIND_SERVICE"}, {"SETFCAP"}, {"SETGID"}, {"SETPCAP"}, {"SETUID"}, {"SYS_CHROOT"}});
    // clang-format on
    if (found) report("non-default capabilities", must_not_add(found));
  }

  void review_restricted_capabilities() {
    std::vector<std::string> details;
    if (const Offenders keeping = containers_besides(setting_to(Field::dropped_capability, "ALL"))) {
      details.push_back(keeping.who() + " must set securityContext.capabilities.drop=[\"ALL\"]");
    }
    if (const Offenders adding = setting_other_than(Field::added_capability, {{"NET_BIND_SERVICE"}})) {
      details.push_back(must_not_add(adding));
    }
    if (!details.empty()) report("unrestricted capabilities", join(details, "; "));
  }

  void review_host_namespaces() {
    std::vector<std::string> shared;
    if (spec_.host_network) shared.emplace_back("hostNetwork=true");
    for (const SecuritySetting& setting : settings_) {
      if (setting.field == Field::host_namespace) shared.push_back(setting.value + "=true");
    }
    if (!shared.empty()) report("host namespaces", join(shared, ", "));
  }

  void review_host_paths() {
    if (const Offenders found = setting_to(Field::volume_source, "hostPath")) {
      report("hostPath volumes", found.who("volume"));
    }
  }

  void review_volume_types() {
    // clang-format off
    const Offenders found = setting_other_than(Field::volume_source, {
        {"configMap"}, {"csi"}, {"downwardAPI"}, {"emptyDir"}, {"ephemeral"}, {"image"}, {"persistentVolumeClaim"},
        {"projected"}, {"secret"}});
    // clang-format on
    if (!found) return;
    report("restricted volume types",
           fmt::format("{} {}", found.who_uses("volume", "restricted volume type"), in_quotes(found.values)));
  }

  void review_host_ports() {
    Offenders found;
    for_each_container(spec_, [&](const Container& container) {
      for (const Port& port : container.ports) {
        if (port.host_port != 0) found.add(container.name, std::to_string(port.host_port));
      }
    });
    if (!found) return;
    report("hostPort", fmt::format("{} {}", found.who_uses("container", "hostPort"), join(found.values, ", ")));
  }

  void review_probe_hosts() {
    Offenders found = setting_other_than(Field::probe_host, {});
    if (!found) return;
    std::ranges::sort(found.names);
    constexpr std::string_view control = "probe or lifecycle host";
    report(control, fmt::format("{} {}", found.who_uses("container", control), in_quotes(found.values)));
  }

  void review_proc_mount() {
    const Offenders found = setting_other_than(Field::proc_mount, {{"Default"}});
    if (!found) return;
    report("procMount",
           fmt::format("{} must not set securityContext.procMount to {}", found.who(), in_quotes(found.values)));
  }

  void review_se_linux() {
    const Offenders types = setting_other_than(
        Field::se_linux_type, {{"container_t"}, {"container_init_t"}, {"container_kvm_t"}, {"container_engine_t", 31}});
    std::vector<std::string> details;
    if (types) details.push_back(fmt::format("{} {}", plural_of("type", types.values.size()), in_quotes(types.values)));
    if (setting_other_than(Field::se_linux_user, {})) details.emplace_back("user may not be set");
    if (setting_other_than(Field::se_linux_role, {})) details.emplace_back("role may not be set");
    if (details.empty()) return;
    const Offenders all = offenders([&](const SecuritySetting& setting) {
      return setting.field == Field::se_linux_user || setting.field == Field::se_linux_role ||
             (setting.field == Field::se_linux_type && types.values.contains(setting.value));
    });
    report("seLinuxOptions",
           fmt::format("{} set forbidden securityContext.seLinuxOptions: {}", all.who(), join(details, "; ")));
  }

  void review_seccomp_annotations() {
    const std::set<std::string> found = unconfined_annotations(Field::seccomp_annotation);
    if (found.empty()) return;
    report("seccompProfile", fmt::format("forbidden {} {}", plural_of("annotation", found.size()), join(found, ", ")));
  }

  /// Returns whether it found any.
  bool review_seccomp_values() {
    const Offenders found = setting_other_than(Field::seccomp_profile, {{"RuntimeDefault"}, {"Localhost"}});
    if (!found) return false;
    report("seccompProfile", fmt::format("{} must not set securityContext.seccompProfile.type to {}", found.who(),
                                         in_quotes(found.values)));
    return true;
  }

  void review_restricted_seccomp() {
    if (review_seccomp_values()) return;
    const Offenders found = lacking(Field::seccomp_profile);
    if (!found) return;
    report("seccompProfile",
           fmt::format(R"(pod or {} must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost")",
                       found.who()));
  }

  void review_sysctls() {
    const AllowedValues safe = {
        {"kernel.shm_rmid_forced"},
        {"net.ipv4.ip_local_port_range"},
        {"net.ipv4.ip_unprivileged_port_start"},
        {"net.ipv4.ping_group_range"},
        {"net.ipv4.tcp_syncookies"},
        {"net.ipv4.ip_local_reserved_ports", 27},
        {"net.ipv4.tcp_fin_timeout", 29},
        {"net.ipv4.tcp_keepalive_intvl", 29},
        {"net.ipv4.tcp_keepalive_probes", 29},
        {"net.ipv4.tcp_keepalive_time", 29},
        {"net.ipv4.tcp_rmem", 32},
        {"net.ipv4.tcp_wmem", 32},
        {"net.ipv4.tcp_notsent_lowat", 37},
        {"net.ipv4.tcp_slow_start_after_idle", 37},
    };
    std::vector<std::string_view> unsafe;
    for (const SecuritySetting& setting : settings_) {
      if (setting.field == Field::sysctl && !allows(safe, setting.value)) unsafe.push_back(setting.value);
    }
    if (!unsafe.empty()) report("forbidden sysctls", join(unsafe, ", "));
  }

  void review_escalation() {
    const Offenders found = containers_besides(setting_to(Field::allow_privilege_escalation, "false"));
    if (!found) return;
    report("allowPrivilegeEscalation != false",
           found.who() + " must set securityContext.allowPrivilegeEscalation=false");
  }

  void review_non_root() {
    constexpr std::string_view control = "runAsNonRoot != true";
    if (forbid(Field::run_as_non_root, "false", control, "securityContext.runAsNonRoot=false")) return;
    if (const Offenders found = lacking(Field::run_as_non_root)) {
      report(control, fmt::format("pod or {} must set securityContext.runAsNonRoot=true", found.who()));
    }
  }

  const PodSpec& spec_;
  const SecuritySettings& settings_;
  bool is_restricted_;
  int version_;
  std::vector<std::string> violations_;
};

/// The N of "v1.N". Anything else means `latest`.
std::optional<std::int64_t> pinned_minor(std::string_view version) {
  const auto minor = version.starts_with("v1.") ? parse_integer(version.substr(3)) : std::nullopt;
  return minor && *minor >= 0 ? minor : std::nullopt;
}

}  // namespace

std::optional<std::string> pod_security_violation(const Namespace& ns, const PodSpec& spec,
                                                  const SecuritySettings& settings, const Release& release) {
  const std::string* level = ns.meta.labels.find("pod-security.kubernetes.io/enforce");
  if (level == nullptr || *level == "privileged") return std::nullopt;
  // A level that the API server does not know counts as the strictest.
  const bool is_restricted = *level != "baseline";
  const auto minor = pinned_minor(ns.meta.labels["pod-security.kubernetes.io/enforce-version"]);
  const auto version = static_cast<int>(std::min<std::int64_t>(minor.value_or(INT_MAX), newest_standards(release)));
  const std::vector<std::string> violations = PodReview(spec, settings, is_restricted, version).violations();
  if (violations.empty()) return std::nullopt;
  return fmt::format("violates PodSecurity \"{}:{}\": {}", is_restricted ? "restricted" : "baseline",
                     minor ? fmt::format("v1.{}", *minor) : "latest", join(violations, ", "));
}

}  // namespace koord::kube
