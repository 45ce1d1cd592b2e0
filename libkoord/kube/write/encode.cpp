#include "kube/write/encode.hpp"

#include <fmt/core.h>

#include "base/timestamp.hpp"
#include "kube/api/qos.hpp"
#include "kube/write/encode_spec.hpp"

namespace koord::kube {
namespace encoding {
namespace {

void put_owners(doc::Writer& out, const Meta& meta, const doc::Field& written) {
  if (!meta.controller && written.items().empty()) return;
  const Owner& owner = meta.controller;
  bool is_missing = static_cast<bool>(owner);
  out.key("ownerReferences").begin_array();
  for (const doc::Field reference : written.items()) {
    if (reference["controller"].boolean(false)) {
      if (reference["kind"].string("") != owner.kind || reference["name"].string("") != owner.name) continue;
      is_missing = false;
    }
    out.value(reference.value());
  }
  if (is_missing) {
    out.begin_object().member("apiVersion", owner.api_version).member("kind", owner.kind).member("name", owner.name);
    out.member("uid", uid_or_stand_in({.name = owner.name, .ns = meta.ns}, owner.kind));
    out.member("controller", true).member("blockOwnerDeletion", true).end();
  }
  out.end();
}

/// The CPUs, the devices and the Reservation that Koordinator gave a pod on its node.
bool is_allocation(std::string_view key) {
  return key == "scheduling.koordinator.sh/resource-status" || key == "scheduling.koordinator.sh/device-allocated" ||
         key == "scheduling.koordinator.sh/reservation-allocated";
}

void put_metadata(doc::Writer& out, const Meta& meta, const doc::Field& written, std::string_view uid,
                  const Labels& added_annotations, bool has_left_its_node = false,
                  std::optional<std::int64_t> deleted = {}) {
  Labels annotations;
  const auto keep = [&](std::string_view key, std::string_view value) {
    if (!has_left_its_node || !is_allocation(key)) annotations.set(key, value);
  };
  for (const doc::Field annotation : written["annotations"].members())
    keep(annotation.key(), annotation.value().text());
  for (const auto& [key, value] : meta.annotations) keep(key, value);
  for (const auto& [key, value] : added_annotations) annotations.set(key, value);
  out.key("metadata").begin_object().member("name", meta.name);
  put_text(out, "namespace", meta.ns);
  put_text(out, "uid", uid);
  put_labels(out, "labels", meta.labels);
  put_labels(out, "annotations", annotations);
  put_owners(out, meta, written["ownerReferences"]);
  if (deleted) {
    out.member("deletionTimestamp", timestamp_text(*deleted));
  } else if (meta.terminating) {
    put_text(out, "deletionTimestamp", written["deletionTimestamp"].string(""));
  }
  copy_members_except(
      out, written,
      {"name", "namespace", "uid", "labels", "annotations", "ownerReferences", "deletionTimestamp", "managedFields"});
  out.end();
}

void put_conditions(doc::Writer& out, const doc::Field& written, bool has_new_verdict, const PodOverrides& overrides) {
  if (written.items().empty() && overrides.failure_message.empty() && !overrides.is_stuck) return;
  out.key("conditions").begin_array();
  if (overrides.is_stuck) out.begin_object().member("type", "Ready").member("status", "False").end();
  for (const doc::Field condition : written.items()) {
    if (!has_new_verdict || condition["type"].string("") != "PodScheduled") out.value(condition.value());
  }
  if (!overrides.failure_message.empty()) {
    out.begin_object().member("type", "PodScheduled").member("status", "False");
    out.member("reason", overrides.failure_reason).member("message", overrides.failure_message).end();
  }
  out.end();
}

void put_pod_status(doc::Writer& out, const Pod& pod, const doc::Field& root, std::string_view node_name,
                    const PodOverrides& overrides) {
  const std::string_view written_node = root["spec"]["nodeName"].string("");
  const bool has_moved = node_name != written_node;
  // What a kubelet reported is not true of a pod that has left its node.
  const bool is_stale = (has_moved && !written_node.empty()) || overrides.is_made_again || overrides.is_stuck;
  const doc::Field written = is_stale ? doc::Field() : root["status"];
  const bool is_pending = overrides.as_created || overrides.is_stuck;
  const std::string nominated = node_name.empty() ? overrides.nominated_node.value_or(pod.extras().nominated_node) : "";
  const Labels& claims = pod.extras().generated_claims;
  if (!written && !is_pending && nominated.empty() && claims.empty() && overrides.failure_message.empty()) return;

  out.key("status").begin_object();
  copy_members_except(out, written, {"conditions", "nominatedNodeName", "resourceClaimStatuses"});
  if (is_pending && !written["phase"]) out.member("phase", "Pending");
  if (overrides.as_created && !written["qosClass"]) out.member("qosClass", kube_qos_name(qos_class_of(*pod.spec)));
  put_conditions(out, written["conditions"], has_moved || !overrides.failure_message.empty(), overrides);
  put_text(out, "nominatedNodeName", nominated);
  if (!claims.empty()) {
    out.key("resourceClaimStatuses").begin_array();
    for (const auto& [name, claim] : claims) {
      out.begin_object().member("name", name);
      put_text(out, "resourceClaimName", claim);
      out.end();
    }
    out.end();
  }
  out.end();
}

void put_taints(doc::Writer& out, const std::vector<Taint>& taints) {
  if (taints.empty()) return;
  out.key("taints").begin_array();
  for (const Taint& taint : taints) {
    out.begin_object().member("key", taint.key);
    put_text(out, "value", taint.value);
    out.member("effect", effect_name(taint.effect)).end();
  }
  out.end();
}

}  // namespace
}  // namespace encoding

void write_pod(doc::Writer& out, const Pod& pod, const PodOverrides& overrides) {
  const std::string node_name = overrides.node_name.value_or(pod.node_name);
  out.begin_object().member("apiVersion", "v1").member("kind", "Pod");
  const doc::Document document = pod.meta.document.unpacked();
  const doc::Field written = document.root();
  encoding::put_metadata(out, pod.meta, written["metadata"], overrides.uid.empty() ? pod.meta.uid : overrides.uid,
                         overrides.annotations, !pod.node_name.empty() && node_name != pod.node_name,
                         overrides.deleted);
  encoding::write_spec(out.key("spec"), *pod.spec, node_name, written["spec"]);
  encoding::put_pod_status(out, pod, written, node_name, overrides);
  out.end();
}

void write_node(doc::Writer& out, const Node& node) {
  const doc::Document document = node.meta.document.unpacked();
  const doc::Field written = document.root(), status = written["status"];
  out.begin_object().member("apiVersion", "v1").member("kind", "Node");
  encoding::put_metadata(out, node.meta, written["metadata"], node.meta.uid, {});
  out.key("spec").begin_object();
  encoding::copy_members_except(out, written["spec"], {"unschedulable", "taints"});
  if (node.unschedulable) out.member("unschedulable", true);
  encoding::put_taints(out, node.taints);
  out.end().key("status").begin_object();
  encoding::put_amounts(out, "allocatable", node.allocatable, status["allocatable"]);
  if (!status["capacity"] && !node.capacity.empty()) encoding::put_amounts(out, "capacity", node.capacity, {});
  // A new node that is a copy of another has none of its images.
  encoding::copy_members_except(out, status, {"allocatable", node.images.empty() ? "images" : ""});
  out.end().end();
}

std::string uid_or_stand_in(const Meta& meta, std::string_view kind) {
  if (!meta.uid.empty()) return meta.uid;
  const std::uint64_t high = Hash().add(kind).add(meta.ns).add(meta.name).value();
  const std::uint64_t low = Hash().add(meta.name).add(high).value();
  return fmt::format("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", high >> 32, (high >> 16) & 0xffff, high & 0xffff, low >> 48,
                     low & 0xffff'ffff'ffff);
}

}  // namespace koord::kube
