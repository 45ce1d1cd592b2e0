#include "kube/api/fields.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "doc/word.hpp"

namespace koord::kube {
namespace {

/// Fields that a wrong indentation often moves, and where they belong.
constexpr std::pair<std::string_view, std::string_view> homes[] = {
    {"affinity", "the pod's spec"},
    {"allocatable", "the node's status"},
    {"capacity", "the node's status"},
    {"containers", "the pod's spec"},
    {"hostNetwork", "the pod's spec"},
    {"initContainers", "the pod's spec"},
    {"labels", "metadata"},
    {"limits", "a container's resources"},
    {"namespace", "metadata"},
    {"nodeAffinity", "the pod's spec.affinity"},
    {"nodeName", "the pod's spec"},
    {"nodeSelector", "the pod's spec"},
    {"podAffinity", "the pod's spec.affinity"},
    {"podAntiAffinity", "the pod's spec.affinity"},
    {"priorityClassName", "the pod's spec"},
    {"replicas", "the workload's spec"},
    {"requests", "a container's resources"},
    {"resourceClaims", "the pod's spec"},
    {"resources", "a container"},
    {"runtimeClassName", "the pod's spec"},
    {"schedulerName", "the pod's spec"},
    {"taints", "the node's spec"},
    {"tolerations", "the pod's spec"},
    {"topologySpreadConstraints", "the pod's spec"},
    {"unschedulable", "the node's spec"},
    {"volumeClaimTemplates", "a StatefulSet's spec"},
    {"volumes", "the pod's spec"},
};

bool contains(FieldNames names, std::string_view key) {
  return std::any_of(names.begin(), names.end(), [&](std::string_view name) { return doc::is_same_word(name, key); });
}

void report_unknown(const doc::Field& member, FieldNames read, FieldNames unread, Notes& notes) {
  for (const auto& [name, home] : homes) {
    if (member.key() == name) member.fail("unknown field", fmt::format("it belongs in {}", home));
  }
  std::vector<std::string_view> known(read);
  known.insert(known.end(), unread);
  const std::string hint = did_you_mean(member.key(), known);
  if (const auto meant = closest_word(member.key(), known); meant && contains(read, *meant)) {
    member.fail("unknown field", hint);
  }

  notes.warn("unknown-field", member.place(),
             fmt::format("Kubernetes 1.34 has no such field, so it is ignored{}{}", hint.empty() ? "" : "; ", hint));
}

}  // namespace

void check_fields(const doc::Field& object, FieldNames read, FieldNames unread, Notes& notes) {
  for (const doc::Field member : object.members()) {
    if (!contains(read, member.key()) && !contains(unread, member.key())) report_unknown(member, read, unread, notes);
  }
}

void check_top_level(const doc::Field& object, Notes& notes) {
  check_fields(object, {"apiVersion", "kind", "metadata", "spec", "status"}, {}, notes);
}

}  // namespace koord::kube
