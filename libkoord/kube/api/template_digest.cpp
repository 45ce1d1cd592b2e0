#include "kube/api/template_digest.hpp"

#include <fmt/core.h>
#include <sha2.h>

#include "base/text.hpp"
#include "kube/api/stored_form.hpp"

namespace koord::kube {
namespace {

/// Stored snapshots hold digests, so the form that is hashed cannot change without changing this.
constexpr std::string_view digest_version = "v1";

std::string digest_as_written(doc::Value pod, std::string_view kind) {
  static constexpr std::string_view of_any[] = {restarted_at_annotation, template_digest_annotation};
  static constexpr std::string_view of_deployments[] = {restarted_at_annotation, template_digest_annotation,
                                                        "pod-template-hash"};
  static constexpr std::string_view of_jobs[] = {restarted_at_annotation,
                                                 template_digest_annotation,
                                                 "controller-uid",
                                                 "job-name",
                                                 "batch.kubernetes.io/controller-uid",
                                                 "batch.kubernetes.io/job-name"};
  StoredFormOptions options{of_any, kind == "StatefulSet" || kind == "DaemonSet" || kind == "ControllerRevision"};
  if (kind == "Deployment" || kind == "ReplicaSet") options.ignored_keys = of_deployments;
  if (kind == "Job" || kind == "CronJob") options.ignored_keys = of_jobs;
  pod.set_key("template");
  return sha256_of(stored_form(pod, options));
}

std::string_view digest_annotation_of(const doc::Field& pod) {
  return pod["metadata"]["annotations"][template_digest_annotation].string("");
}

}  // namespace

std::string sha256_of(std::string_view text) {
  char hex[SHA256_DIGEST_STRING_LENGTH];
  return SHA256Data(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), hex);
}

std::vector<std::string_view> template_path(std::string_view kind) {
  if (kind == "CronJob") return {"spec", "jobTemplate", "spec", "template"};
  if (kind == "ControllerRevision") return {"data", "spec", "template"};
  return {"spec", "template"};
}

doc::Field template_of(const doc::Field& object, std::string_view kind) {
  doc::Field field = object;
  for (const std::string_view key : template_path(kind)) field = field[key];
  return field;
}

bool is_from_first_snapshots(const doc::Field& object, std::string_view kind) {
  // An API server fills in all four fields, and those snapshots kept the first two.
  const doc::Field pod = template_of(object, kind), spec = pod["spec"];
  return spec["schedulerName"] && spec["restartPolicy"] && !spec["dnsPolicy"] &&
         !spec["terminationGracePeriodSeconds"] && object["metadata"]["uid"] &&
         object["metadata"]["creationTimestamp"] && digest_annotation_of(pod).empty();
}

bool has_trimmed_template(const doc::Field& object, std::string_view kind) {
  return !digest_annotation_of(template_of(object, kind)).empty() || is_from_first_snapshots(object, kind);
}

std::string template_digest(const doc::Field& object, std::string_view kind) {
  if (is_from_first_snapshots(object, kind)) return {};
  const doc::Field pod = template_of(object, kind);
  std::string as_written = digest_as_written(pod.value(), kind);
  const std::string_view annotation = digest_annotation_of(pod);
  if (annotation.empty()) return as_written;
  const std::vector<std::string_view> parts = split(annotation, ":");
  if (parts.size() != 3 || parts[0] != digest_version) return {};
  const std::string_view whole = parts[1], trimmed = parts[2];
  if (as_written == trimmed || as_written == whole) return std::string(whole);
  // It was edited, and is no longer the same as any whole template.
  return sha256_of(fmt::format("{} {}", whole, as_written));
}

std::string digest_annotation_for(const doc::Value& trimmed, std::string_view digest, std::string_view kind) {
  return fmt::format("{}:{}:{}", digest_version, digest, digest_as_written(trimmed, kind));
}

}  // namespace koord::kube
