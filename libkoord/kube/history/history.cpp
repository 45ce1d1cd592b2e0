#include "kube/history/history.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "doc/read.hpp"
#include "kube/history/annotations.hpp"
#include "kube/write/snapshot_trimmer.hpp"

namespace koord::kube {
namespace {

std::string history_key(const Object& object) {
  const doc::Field metadata = object.field["metadata"];
  return fmt::format("{}/{}/{}", object.kind, metadata["namespace"].string(""), metadata["name"].string());
}

bool is_mirror_pod(const Object& pod) {
  return static_cast<bool>(pod.field["metadata"]["annotations"]["kubernetes.io/config.mirror"]);
}

/// It is neither starting up, nor down, nor on its way out.
bool is_in_service(const Object& node) {
  for (const doc::Field taint : node.field["spec"]["taints"].items()) {
    const std::string_view key = taint["key"].string("");
    if (key.starts_with("node.kubernetes.io/") || key.starts_with("karpenter.sh/") ||
        key.ends_with("ClusterAutoscaler") || key == "node.cloudprovider.kubernetes.io/uninitialized")
      return false;
  }
  return !node.field["spec"]["unschedulable"].boolean(false) && !node.field["metadata"]["deletionTimestamp"];
}

}  // namespace

bool is_recorded(std::string_view kind) {
  return is_one_of(kind, {"Pod",
                          "Node",
                          "Namespace",
                          "Service",
                          "PodDisruptionBudget",
                          "PriorityClass",
                          "RuntimeClass",
                          "LimitRange",
                          "PersistentVolumeClaim",
                          "PersistentVolume",
                          "VolumeAttachment",
                          "StorageClass",
                          "CSINode",
                          "CSIDriver",
                          "CSIStorageCapacity",
                          "ResourceClaim",
                          "ResourceClaimTemplate",
                          "ResourceSlice",
                          "DeviceClass",
                          "DeviceTaintRule",
                          "NodeMetric",
                          "Device",
                          "Reservation",
                          "NodeResourceTopology",
                          "PodGroup",
                          "ElasticQuota"});
}

/// A pod that takes the name of an earlier one has a life of its own, under a name with a number. Any other object
/// goes on with the earlier one's.
History::Life& History::life_of(const Object& object) {
  Latest& latest = latest_[history_key(object)];
  const std::string_view uid = object.field["metadata"]["uid"].string("");
  const bool may_be_new = object.kind == "Pod" && !is_mirror_pod(object);
  if (latest.life != nullptr && (!may_be_new || (uid.empty() ? !latest.life->end : uid == latest.life->uid)))
    return *latest.life;
  ++latest.count;
  std::string name = object.field["metadata"]["name"].text();
  if (latest.count > 1) name += fmt::format(".{}", latest.count);
  latest.life = &lives_.emplace_back(Life{std::string(object.kind), std::move(name), std::string(uid)});
  return *latest.life;
}

bool History::was_there_at_start(std::int64_t time, const Object& object) const {
  const doc::Field created = object.field["metadata"]["creationTimestamp"];
  return time == start_ || (created && created.timestamp() < start_);
}

void History::keep_version(Life& life, const Object& object) const {
  life.line = object.field.value().line();
  life.json = doc::json_text([&](doc::Writer& out) {
    SnapshotTrimmer(out, object.kind, annotation_prefixes_).write_object(object.api_version, object.field);
  });
}

/// The first version that the scheduler would take is kept, as later ones show what it did.
void History::note_pod(std::int64_t time, const Object& pod, Life& life) const {
  const doc::Field spec = pod.field["spec"];
  const bool is_bound = !spec["nodeName"].string("").empty();
  const bool has_finished = is_one_of(pod.field["status"]["phase"].string(""), {"Succeeded", "Failed"});
  if (life.json.empty()) {
    if (has_finished || !spec["schedulingGates"].items().empty()) return;
    keep_version(life, pod);
    life.is_from_start = is_bound && (was_there_at_start(time, pod) || is_mirror_pod(pod));
    life.arrival = time;
  }
  if (is_bound && !life.bound) life.bound = time;
  if (has_finished && !life.end) life.end = time;
  if (is_mirror_pod(pod)) life.end.reset();
}

/// A new node is kept as it last was in service, since its labels and devices come one by one.
void History::note_node(std::int64_t time, const Object& node, Life& life) const {
  life.end.reset();
  if (life.json.empty()) {
    life.is_from_start = was_there_at_start(time, node);
    life.arrival = time;
  }
  if (life.is_from_start ? life.json.empty() : is_in_service(node)) keep_version(life, node);
}

void History::note_object(std::int64_t time, const Object& object) {
  if (!is_recorded(object.kind)) return;
  Life& life = life_of(object);
  ++sightings_;
  life.last_sighting = sightings_;
  if (object.kind == "Pod") {
    note_pod(time, object, life);
  } else if (object.kind == "Node") {
    note_node(time, object, life);
  } else {
    // A claim has to be seen bound to its volume, or nothing would bind it in a replay.
    const bool is_storage = is_one_of(object.kind, {"PersistentVolumeClaim", "PersistentVolume"});
    const bool is_bound = object.field["status"]["phase"].string("") == "Bound";
    if (life.json.empty() || (is_storage && is_bound && !object.field["metadata"]["deletionTimestamp"]))
      keep_version(life, object);
  }
}

void History::note_deletion(std::int64_t time, const Object& object) {
  const auto latest = latest_.find(history_key(object));
  if (latest == latest_.end()) return;
  Life& life = *latest->second.life;
  const std::string_view uid = object.field["metadata"]["uid"].string("");
  if (!life.end && (uid.empty() || uid == life.uid || object.kind != "Pod")) life.end = time;
}

void History::note_gone(std::int64_t time, std::string_view kind, std::uint64_t sightings_before) {
  for (Life& life : lives_) {
    if (life.kind == kind && life.last_sighting <= sightings_before && !life.end) life.end = time;
  }
}

/// An RFC 7386 merge patch.
std::string History::patch_for(const Life& life) const {
  const bool is_pod = life.kind == "Pod", is_node = life.kind == "Node";
  const bool is_placed_again = is_pod && !life.is_from_start;
  return doc::json_text([&](doc::Writer& out) {
    out.begin_object().key("metadata").begin_object().member("name", life.name);
    // Without a uid, it would be taken for a manifest that has yet to pass admission.
    if (life.uid.empty()) out.member("uid", "recorded");
    if (is_placed_again) {
      out.member("creationTimestamp", timestamp_text(life.arrival));
      out.key("deletionTimestamp").null().key("deletionGracePeriodSeconds").null();
    }
    const bool has_times = (is_pod || is_node) && (life.end || (is_node && !life.is_from_start));
    if (has_times) {
      out.key("annotations").begin_object();
      if (is_node && !life.is_from_start) out.member(joins_at_annotation, timestamp_text(life.arrival));
      if (life.end && is_placed_again && life.bound) {
        out.member(runs_for_annotation, duration_text(std::chrono::seconds(*life.end - *life.bound)));
      } else if (life.end) {
        out.member(deleted_at_annotation, timestamp_text(*life.end));
      }
      out.end();
    }
    out.end();
    if (is_placed_again) out.key("spec").begin_object().key("nodeName").null().end().key("status").null();
    out.end();
  });
}

void History::for_each_object(const std::function<void(const std::string&, std::uint32_t)>& visit) const {
  for (const Life& life : lives_) {
    const bool never_served = life.kind == "Node" && !life.is_from_start && life.end == life.arrival;
    if (life.json.empty() || never_served) continue;
    const doc::Document object = doc::parse_json(life.json, life.kind),
                        patch = doc::parse_json(patch_for(life), life.kind);
    visit(doc::json_text([&](doc::Writer& out) { out.patched(object.root().value(), patch.root().value()); }),
          life.line);
  }
}

}  // namespace koord::kube
