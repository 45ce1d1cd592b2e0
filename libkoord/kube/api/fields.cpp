#include "kube/api/fields.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "kube/api/kinds.hpp"
#include "kube/api/schema.hpp"

namespace koord::kube {
namespace {

using schema::Member;

/// Fields that a wrong indentation often moves, and where they belong.
constexpr std::pair<std::string_view, std::string_view> homes[] = {
    {"affinity", "the pod's spec"},
    {"allocatable", "the node's status"},
    {"capacity", "the node's status"},
    {"containers", "the pod's spec"},
    {"deviceClassName", "a request's exactly"},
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

struct UnknownField {
  std::string hint;
  /// It looks like a field that scheduling reads, misspelt or misplaced.
  bool bears_on_scheduling = false;
};

UnknownField guess_at(std::string_view key, const schema::Struct& structure) {
  for (const auto& [name, home] : homes) {
    if (key == name) return {fmt::format("it belongs in {}", home), true};
  }
  if (key.starts_with('$')) return {"this is a patch: give the output of kubectl kustomize"};
  if (key == "sops") return {"this file is encrypted: give the output of sops decrypt"};
  std::vector<std::string_view> names;
  for (const Member& member : structure.members) names.push_back(member.name);
  const std::optional<std::string_view> meant = closest_word(key, names);
  return {did_you_mean(key, names), meant && structure.find(*meant)->scheduling_reads};
}

/// Calls `visit` on a member's value, or on each one if it holds a list or a map.
template <typename Visit>
void for_each_value(const doc::Field& field, const Member& member, Visit visit) {
  if (member.holds == Member::Holds::one) {
    visit(field);
    return;
  }
  for (const doc::Field value : member.holds == Member::Holds::list ? field.items() : field.members()) visit(value);
}

void refuse_slips(const doc::Field& object, const schema::Struct& structure) {
  for (const doc::Field field : object.members()) {
    const Member* member = structure.find(field.key());
    if (member == nullptr) {
      const UnknownField guess = guess_at(field.key(), structure);
      if (guess.bears_on_scheduling) field.fail("unknown field", guess.hint);
    } else if (member->scheduling_reads && member->structure != nullptr) {
      for_each_value(field, *member, [&](const doc::Field& value) { refuse_slips(value, *member->structure); });
    }
  }
}

void refuse_unknown_fields(const doc::Field& object, const schema::Struct& structure) {
  for (const doc::Field field : object.members()) {
    const Member* member = structure.find(field.key());
    if (member == nullptr) field.fail("unknown field", guess_at(field.key(), structure).hint);
    if (member->structure == nullptr) continue;
    for_each_value(field, *member, [&](const doc::Field& value) { refuse_unknown_fields(value, *member->structure); });
  }
}

/// Go does not tell an empty string, list or number from an absent one.
bool is_unset(const doc::Field& field) {
  switch (field.type()) {
    case doc::Type::null: return true;
    case doc::Type::string: return field.string().empty();
    case doc::Type::number: return field.value().text() == "0";
    case doc::Type::array: return field.items().empty();
    case doc::Type::boolean:
    case doc::Type::object: break;
  }
  return false;
}

void check_string(const doc::Field& field, const Member& member) {
  const std::string_view text = field.string();
  if (text.empty() && member.holds == Member::Holds::one) return;
  if (member.rule) check_name(field, text, *member.rule);
  if (!member.words.empty()) field.choice(member.words);
}

void check_port_or_name(const doc::Field& field) {
  if (is_unset(field)) return;
  if (field.type() == doc::Type::string) {
    check_name(field, field.string(), NameRule::port);
  } else {
    field.integer_in(1, 65535);
  }
}

void check_file_mode(const doc::Field& field) {
  if (field.integer() < 0 || field.integer() > 0777)
    field.fail("must be from 0 to 0777", "in YAML, octal starts with 0");
}

void check_key(const doc::Field& entry, NameRule rule) {
  if (!follows(rule, entry.key())) entry.fail(fmt::format("the key must be {}", demand_of(rule)));
}

class ManifestChecker {
 public:
  /// `passed` is a part that is known to be right, or null.
  explicit ManifestChecker(Notes& notes, const doc::Value* passed = nullptr) : notes_(notes), passed_(passed) {}

  void check_struct(const doc::Field& object, const schema::Struct& structure) {
    for (const doc::Field field : object.members()) {
      const Member* member = structure.find(field.key());
      if (member == nullptr) field.fail("unknown field", guess_at(field.key(), structure).hint);
      check_member(field, *member);
    }
    for (const std::string_view name : structure.required) {
      if (is_unset(object[name])) object[name].fail("is missing");
    }
  }

  /// As check_struct, but a field that cannot bear on scheduling gets only a warning, and is not looked into.
  void check_open_struct(const doc::Field& object, const schema::Struct& structure) {
    for (const doc::Field field : object.members()) {
      if (const Member* member = structure.find(field.key())) {
        check_member(field, *member);
        continue;
      }
      const UnknownField guess = guess_at(field.key(), structure);
      if (!guess.hint.empty()) field.fail("unknown field", guess.hint);
      notes_.warn("unknown-field", field.place(), "Kubernetes has no such field, so it is ignored");
    }
  }

 private:
  void check_member(const doc::Field& field, const Member& member) {
    warn_if_repeated(field);
    if (&field.value() == passed_) return;
    for_each_value(field, member, [&](const doc::Field& value) {
      if (member.holds == Member::Holds::map) warn_if_repeated(value);
      // In a list, Go reads null as an empty struct.
      if (value || (member.holds == Member::Holds::list && member.structure != nullptr)) check_value(value, member);
    });
  }

  void check_value(const doc::Field& field, const Member& member) {
    switch (member.type) {
      case Member::Type::string: check_string(field, member); break;
      case Member::Type::int32: field.integer_in(INT32_MIN, INT32_MAX); break;
      case Member::Type::int64: field.integer(); break;
      case Member::Type::count: field.integer_in(0, INT32_MAX); break;
      case Member::Type::file_mode: check_file_mode(field); break;
      case Member::Type::boolean: field.boolean(); break;
      case Member::Type::amount:
        if (field.type() != doc::Type::string) field.quantity();
        break;
      case Member::Type::port: field.integer_in(1, 65535); break;
      case Member::Type::port_or_name: check_port_or_name(field); break;
      case Member::Type::labels: check_labels(field); break;
      case Member::Type::annotations: check_annotations(field); break;
      case Member::Type::structure: check_struct(field, *member.structure); break;
      case Member::Type::anything: break;
    }
  }

  void check_labels(const doc::Field& labels) {
    for (const doc::Field label : labels.members()) {
      warn_if_repeated(label);
      check_key(label, NameRule::label_key);
      check_name(label, label.string(""), NameRule::label_value);
    }
  }

  void check_annotations(const doc::Field& annotations) {
    constexpr std::size_t most_bytes = 256 << 10;
    std::size_t bytes = 0;
    for (const doc::Field annotation : annotations.members()) {
      warn_if_repeated(annotation);
      check_key(annotation, NameRule::annotation_key);
      bytes += annotation.key().size() + annotation.string("").size();
    }
    if (bytes > most_bytes) annotations.fail("may have at most 256 KiB in all");
  }

  void warn_if_repeated(const doc::Field& field) {
    if (!field.value().is_repeated()) return;
    notes_.warn("repeated-key", field.place(),
                fmt::format("the key {} is repeated, and as with kubectl only its last value counts", field.key()));
  }

  Notes& notes_;
  const doc::Value* passed_;
};

}  // namespace

void check_fields(const doc::Field& object, std::string_view kind, Notes& notes) {
  const schema::Struct& structure = schema::struct_named(kind);
  if (is_dumped(object)) {
    refuse_slips(object, structure);
  } else if (kind == "Namespace") {
    // Nothing but its metadata bears on a pod.
    ManifestChecker(notes).check_open_struct(object, structure);
  } else {
    ManifestChecker(notes).check_struct(object, structure);
  }
}

void check_fields_beside_spec(const doc::Field& pod, Notes& notes) {
  ManifestChecker(notes, pod.value().find("spec")).check_struct(pod, schema::struct_named("Pod"));
}

void check_metadata_fields(const doc::Field& object, Notes& notes) {
  const schema::Struct& structure = schema::struct_named("ObjectMeta");
  if (is_dumped(object)) {
    refuse_slips(object["metadata"], structure);
  } else {
    ManifestChecker(notes).check_struct(object["metadata"], structure);
  }
}

void check_part(const doc::Field& part, std::string_view struct_name) {
  if (!part || find_built_in_kind(part.origin()->object_kind()) != nullptr) return;
  refuse_unknown_fields(part, schema::struct_named(struct_name));
}

void check_name(const doc::Field& field, std::string_view text, NameRule rule) {
  if (!follows(rule, text)) field.fail(fmt::format("must be {}", demand_of(rule)));
}

}  // namespace koord::kube
