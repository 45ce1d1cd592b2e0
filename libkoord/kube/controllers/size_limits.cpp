#include "kube/controllers/size_limits.hpp"

#include <fmt/core.h>

#include "kube/write/encode_spec.hpp"

namespace koord::kube {
namespace {

constexpr std::size_t most_claims = 1'000'000;
constexpr std::size_t most_gibibytes = 2;

std::size_t bytes_of(const Labels& labels) {
  std::size_t bytes = 0;
  for (const Labels::Entry& entry : labels) bytes += sizeof entry + entry.first.size() + entry.second.size();
  return bytes;
}

std::size_t bytes_of(const ClaimSpec& claim) {
  std::size_t bytes = sizeof claim + claim.storage_class.value_or("").size() + claim.attributes_class.size();
  for (const Requirement& requirement : claim.selector.requirements) {
    bytes += sizeof requirement + requirement.key.size();
    for (const std::string& value : requirement.values) bytes += sizeof(std::string) + value.size();
  }
  return bytes;
}

/// Decoded, a spec takes about twice the bytes of its JSON.
std::size_t bytes_of(const PodSpec& spec) {
  const std::string text = doc::json_text([&](doc::Writer& out) { encoding::write_spec(out, spec, "", {}); });
  return sizeof spec + 2 * text.size() + spec.volumes.size() * sizeof(Volume);
}

std::size_t bytes_of(const Pod& pod) { return sizeof pod + bytes_of(pod.meta.labels) + bytes_of(pod.meta.annotations); }

/// The claims that Kubernetes makes for each pod with this spec, and the memory that they take.
std::pair<std::size_t, std::size_t> claims_of(const PodSpec& spec) {
  std::size_t claims = 0, bytes = 0;
  for (const ClaimReference& reference : spec.resource_claims) {
    if (!reference.claim_template.empty()) ++claims;
  }
  for (const Volume& volume : spec.volumes) {
    if (!volume.ephemeral) continue;
    ++claims;
    bytes += bytes_of(*volume.ephemeral);
  }
  return {claims, bytes};
}

std::string_view count_field(Workload::Kind kind) {
  if (kind == Workload::Kind::daemon_set) return "";
  if (kind == Workload::Kind::cron_job) return "spec.jobTemplate.spec.parallelism";
  return kind == Workload::Kind::job ? "spec.parallelism" : "spec.replicas";
}

}  // namespace

void SizeLimits::add(const Workload& workload, std::size_t count) {
  if (count == 0) return;
  const auto [claims, claim_bytes] = claims_of(*workload.pod.spec);
  Each each{claims + workload.claim_templates.size(), bytes_of(workload.pod) + claim_bytes};
  for (const Workload::ClaimTemplate& claim : workload.claim_templates) each.bytes += bytes_of(claim.spec);
  // Other replicas share one spec. These have their own claims or their own node in it.
  if (workload.kind == Workload::Kind::daemon_set || !workload.claim_templates.empty()) {
    each.bytes += bytes_of(*workload.pod.spec);
  }
  add(each, count, workload.meta.place(workload.kind_name(), std::string(count_field(workload.kind))));
}

void SizeLimits::add(const Pod& pod, std::size_t count) {
  const auto [claims, claim_bytes] = claims_of(*pod.spec);
  add({claims, bytes_of(pod) + claim_bytes}, count, pod.meta.place("Pod"));
}

void SizeLimits::add(Each each, std::size_t count, const Place& place) {
  const auto refuse = [&](const std::string& limit) {
    throw Error::bad_input("takes the input past the limit of " + limit, place);
  };
  pods_ += count;
  if (pods_ > most_pods) refuse(fmt::format("{} pods", most_pods));
  claims_ += count * each.claims;
  if (claims_ > most_claims) refuse(fmt::format("{} claims that are made for pods", most_claims));
  bytes_ += count * each.bytes;
  if (bytes_ > most_gibibytes << 30) {
    refuse(fmt::format("{} GiB for the copies that pods get of labels, annotations and specs", most_gibibytes));
  }
}

}  // namespace koord::kube
