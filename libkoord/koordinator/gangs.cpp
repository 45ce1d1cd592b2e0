#include "koordinator/gangs.hpp"

#include "koordinator/words.hpp"

namespace koord::koordinator {
namespace {

constexpr Word<GangMatchPolicy> match_policies[] = {{GangMatchPolicy::once_satisfied, "once-satisfied"},
                                                    {GangMatchPolicy::only_waiting, "only-waiting"},
                                                    {GangMatchPolicy::waiting_and_running, "waiting-and-running"}};

std::string_view first_of(std::string_view text, std::string_view fallback) { return text.empty() ? fallback : text; }

}  // namespace

GangMatchPolicy decode_gang_match_policy(const doc::Field& word) {
  return decode_word(word, match_policies, GangMatchPolicy::once_satisfied);
}

std::optional<GangMatchPolicy> gang_match_policy_of(const kube::Meta& meta) {
  const std::string_view word =
      first_of(meta.annotations[annotation::gang_match_policy], meta.annotations[annotation::gang_match_policy_alias]);
  return parse_word(word, match_policies);
}

GangMembership GangMembership::of(const kube::Meta& pod) {
  if (const std::string_view pod_group = pod.labels[label::pod_group]; !pod_group.empty()) return {pod_group};
  return {first_of(pod.labels[label::lightweight_gang_name], pod.annotations[annotation::gang_name]),
          parse_integer(first_of(pod.labels[label::lightweight_gang_min_available],
                                 pod.annotations[annotation::gang_min_available]))};
}

std::optional<std::int64_t> min_member_of(const kube::CustomObject& pod_group) {
  if (!pod_group.api_version.starts_with("scheduling.sigs.k8s.io/")) return std::nullopt;
  return pod_group.meta.document.root()["spec"]["minMember"].integer_in(0, INT32_MAX, 0);
}

}  // namespace koord::koordinator
