#pragma once

#include <memory>

#include "kube/api/meta.hpp"
#include "kube/api/resize.hpp"
#include "kube/api/security_settings.hpp"
#include "kube/api/spec_pool.hpp"

namespace koord::kube {

constexpr std::string_view deletion_cost_annotation = "controller.kubernetes.io/pod-deletion-cost";

/// When the last container of a pod with this status ended, if any has.
std::optional<std::int64_t> finish_time_of(const doc::Field& status);

/// What few pods have. Keeping it apart keeps the other 150,000 small.
struct PodExtras {
  enum class Deletion : std::uint8_t { none, by_user, with_its_owner };

  std::string nominated_node;
  /// The spec with the requests that a pod holds while it is being resized.
  SharedSpec resized_spec;
  /// What that comes of. It is kept because the release, and a raw manifest's requests, are known only later.
  std::optional<ResizeStatus> resize;
  /// From the name in spec.resourceClaims to the claim made for it; an empty one means that none is needed.
  Labels generated_claims;
  /// When the last container of a finished pod ended, in seconds since 1970.
  std::optional<std::int64_t> finish_time;
  /// Its activeDeadlineSeconds.
  std::optional<std::int64_t> deadline;
  /// Why admission, quotas aside, would refuse to create it.
  std::string refusal;
  /// It is terminating because the scheduler chose it as a victim.
  bool preempted = false;
  /// It is of an earlier template than its workload's.
  bool is_outdated = false;
  /// Whether it is deleted at the start of a run.
  Deletion deletion = Deletion::none;
  Turns turns;
};

struct Pod {
  Meta meta;
  SharedSpec spec;
  std::string node_name;
  /// Seconds since 1970; later than any time if it has not started.
  std::int64_t start_time = INT64_MAX;
  /// Succeeded or Failed: it holds nothing.
  bool finished = false;
  /// False only if a condition says so.
  bool ready = true;
  /// False only if its phase is Pending, or it is planned.
  bool is_running = true;
  /// It does not exist until a run creates it.
  bool planned = false;
  /// Made from a workload's template, which is then what `meta.document` holds.
  bool generated = false;
  /// Its template is one that an API server has accepted.
  bool has_stored_template = false;
  /// A ReplicaSet that shrinks deletes the cheaper pods first.
  std::int32_t deletion_cost = 0;
  /// Null for a dumped pod, which is past admission, and for a template whose snapshot left them out.
  std::shared_ptr<const SecuritySettings> security;

  /// As written: nothing is defaulted or admitted.
  static Pod decode(const doc::Field& object, SpecPool& specs, Notes& notes);
  /// A workload's template, which has no name.
  static Pod decode_template(const doc::Field& pod, SpecPool& specs, Notes& notes);

  const PodExtras& extras() const;
  PodExtras& change_extras();
  /// The spec that counts against its node.
  const PodSpec& running_spec() const { return extras().resized_spec ? *extras().resized_spec : *spec; }
  /// Works that out anew from its status.
  void update_running_spec(const Release& release, SpecPool& specs);
  bool is_pending() const { return node_name.empty() && !finished && !meta.terminating; }

  std::shared_ptr<PodExtras> extras_;
};

}  // namespace koord::kube
