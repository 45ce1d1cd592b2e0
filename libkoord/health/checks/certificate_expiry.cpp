// Source: the files of the kubelet (pkg/kubelet/certificate), of kubeadm (cmd/kubeadm/app/constants), and of k3s and
// RKE2. They may hold private keys, so no message quotes them.

#include <ctime>
#include <filesystem>

#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "doc/read.hpp"
#include "health/checks/check.hpp"
#include "health/sources/certificates.hpp"
#include "net/base64.hpp"

namespace koord::health {
namespace {

constexpr const char* usual_certificates[] = {
    "/var/lib/kubelet/pki/kubelet-*-current.pem",
    "/etc/kubernetes/kubelet.conf",
    "/etc/kubernetes/controller-manager.conf",
    "/etc/kubernetes/scheduler.conf",
    "/etc/kubernetes/pki/*.crt",
    "/etc/kubernetes/pki/etcd/*.crt",
    "/var/lib/rancher/k3s/agent/*.crt",
    "/var/lib/rancher/rke2/agent/*.crt",
};

/// The kubelet's "current" files are absolute links, which under --root would lead out of the node's files.
Expected<std::string> read_through_link(const host::Root& root, const std::string& path) {
  std::error_code is_no_link;
  const std::filesystem::path target = std::filesystem::read_symlink(root.path(path), is_no_link);
  return root.read(target.is_absolute() ? target.string() : path);
}

/// The certificates of a PEM file, or those that a kubeconfig holds for its users, as PEM texts.
std::vector<std::string> pem_texts_in(const std::string& text) {
  if (text.find("-----BEGIN ") != std::string::npos) return {text};
  try {
    const doc::Document kubeconfig = doc::parse(text, "");
    // OpenShift has a KubeletConfiguration in the place of kubeadm's kubeconfig, and that has no users.
    if (kubeconfig.root().type() != doc::Type::object) return {text};
    std::vector<std::string> texts;
    for (const doc::Field entry : kubeconfig.root()["users"].items()) {
      const std::string_view data = entry["user"]["client-certificate-data"].string("");
      if (!data.empty()) texts.push_back(net::from_base64(data).value_or(""));
    }
    return texts;
  } catch (const Error&) {
    return {text};
  }
}

class CertificateExpiry final : public Check {
 public:
  explicit CertificateExpiry(CheckOptions& options)
      : thresholds_(options.take_thresholds()),
        filter_(options.take_filter()),
        are_thresholds_set_(options.sets_thresholds()),
        is_named_(options.is_named()) {
    for (const std::string& pattern : filter_.include) {
      if (!pattern.starts_with('/')) options.take("include").fail("must hold absolute paths");
    }
  }

  Readings run(NodeView& node) const override {
    std::vector<std::string> patterns = filter_.include;
    if (patterns.empty()) patterns.assign(std::begin(usual_certificates), std::end(usual_certificates));
    Readings readings;
    for (const std::string& pattern : patterns) judge_files(node, pattern, readings);
    return readings.empty() ? nothing_to_judge(is_named_, "no certificate is found") : readings;
  }

 private:
  /// Only the last part of `pattern` may have wildcards.
  void judge_files(const NodeView& node, const std::string& pattern, Readings& readings) const {
    const auto add_failure = [&](const std::string& path, std::string_view why) {
      if (!filter_.selects(path)) return;
      readings.push_back({.subject = path, .status = Status::unknown, .text = fmt::format("{} {}", path, why)});
    };
    const std::string directory = pattern.substr(0, pattern.rfind('/') + 1);
    const Expected<std::vector<std::string>> names = host::list_directory(node.root().path(directory));
    if (!names && names.error().number != ENOENT) {
      return add_failure(pattern, "cannot be read: " + errno_text(names.error().number));
    }
    bool matches_any = false;
    for (const std::string& name : names.value_or(std::vector<std::string>())) {
      const std::string path = directory + name;
      if (!matches(pattern.c_str(), path) || !filter_.selects(path)) continue;
      matches_any = true;
      const Expected<std::string> text = read_through_link(node.root(), path);
      if (!text) add_failure(path, "cannot be read: " + errno_text(text.error().number));
      for (const std::string& pem : text ? pem_texts_in(*text) : std::vector<std::string>()) {
        if (const std::optional<Validity> validity = parse_validity(pem)) {
          readings.push_back(judge_certificate(path, *validity));
        } else {
          add_failure(path, "holds no certificate that can be made out");
        }
      }
    }
    if (!matches_any && !filter_.include.empty()) add_failure(pattern, "is not found");
  }

  Reading judge_certificate(const std::string& path, Validity validity) const {
    constexpr double seconds_in_day = 24 * 60 * 60;
    const std::int64_t now = std::time(nullptr);
    const std::int64_t left = validity.not_after - now;
    Reading reading =
        judged(thresholds_, path, static_cast<double>(left) / seconds_in_day,
               fmt::format("{} {} at {}", path, left < 0 ? "expired" : "expires", timestamp_text(validity.not_after)));
    // The kubelet renews after 70% to 90% of a certificate's life, which may be a single day: see nextRotationDeadline
    // in client-go's util/certificate/certificate_manager.go.
    const bool is_renewal_overdue = left * 10 < validity.not_after - validity.not_before;
    if (!is_renewal_overdue && !are_thresholds_set_) reading.status = Status::ok;
    if (left < 0) reading.status = Status::critical;
    if (now < validity.not_before) {
      reading.status = Status::critical;
      reading.text = fmt::format("{} is not valid before {}", path, timestamp_text(validity.not_before));
    }
    return reading;
  }

  Thresholds thresholds_;
  Filter filter_;
  bool are_thresholds_set_;
  bool is_named_;
};

}  // namespace

extern const CheckKind certificate_expiry_check = {
    .name = "certificateExpiry",
    .summary = "Days left of the node's certificates",
    .role = CheckRole::only_alerts,
    .unit = Unit::number,
    .default_thresholds = {.warning = 30, .critical = 7, .low_is_bad = true},
    .make = make_check<CertificateExpiry>,
};

}  // namespace koord::health
