#include "snapshot/trimmer.hpp"

#include <algorithm>
#include <utility>

namespace koord::snapshot {

namespace {

using doc::Type;
using doc::Value;

/// Each stands for its subdomains too.
constexpr std::string_view scheduling_domains[] = {
    "koordinator.sh",
    "scheduling.sigs.k8s.io",
    "scheduler.alpha.kubernetes.io",
    "pv.kubernetes.io",
    "volume.kubernetes.io",
    "volume.beta.kubernetes.io",
    "storage.alpha.kubernetes.io",
    "storageclass.kubernetes.io",
    "storageclass.beta.kubernetes.io",
    "resource.kubernetes.io",
};

bool is_within(std::string_view domain, std::string_view parent) {
  return domain.ends_with(parent) && (domain.size() == parent.size() || domain.rbegin()[parent.size()] == '.');
}

}  // namespace

void Trimmer::write_members(doc::Writer& out, const Value& object, const Value& wanted) const {
  for (const Value& member : object.children()) {
    const Value* wanted_of_member = wanted.find(member.key());
    if (wanted_of_member == nullptr) continue;
    if (member.key() == "annotations") {
      write_annotations(out, member);
    } else {
      write(out.key(member.key()), member, *wanted_of_member);
    }
  }
}

void Trimmer::write(doc::Writer& out, const Value& value, const Value& wanted) const {
  if (wanted.type() != Type::object || !value.is_container()) {
    out.value(value);
  } else if (value.type() == Type::object) {
    write_members(out.begin_object(), value, wanted);
    out.end();
  } else {
    out.begin_array();
    for (const Value& item : value.children()) write(out, item, wanted);
    out.end();
  }
}

void Trimmer::write_annotations(doc::Writer& out, const Value& annotations) const {
  bool begun = false;
  for (const Value& annotation : annotations.children()) {
    if (!keeps_annotation(annotation.key())) continue;
    if (!std::exchange(begun, true)) out.key("annotations").begin_object();
    out.member(annotation.key(), annotation);
  }
  if (begun) out.end();
}

bool Trimmer::keeps_annotation(std::string_view key) const {
  // It is a copy of the whole object, environment and all.
  if (key == "kubectl.kubernetes.io/last-applied-configuration") return false;
  if (key == "kubernetes.io/config.mirror") return true;
  const std::string_view domain = key.substr(0, key.find('/'));
  return std::ranges::any_of(scheduling_domains, [&](std::string_view parent) { return is_within(domain, parent); }) ||
         std::ranges::any_of(extra_annotations_, [&](const std::string& prefix) { return key.starts_with(prefix); });
}

}  // namespace koord::snapshot
