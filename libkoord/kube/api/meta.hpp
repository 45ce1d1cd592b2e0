#pragma once

#include <string>
#include <string_view>

#include "kube/api/hooks.hpp"
#include "kube/api/kinds.hpp"
#include "kube/api/labels.hpp"
#include "kube/api/notes.hpp"

namespace koord::kube {

/// The owner reference that has `controller: true`. Its name is empty if there is none.
struct Owner {
  std::string api_version;
  std::string kind;
  std::string name;

  explicit operator bool() const { return !name.empty(); }
  bool operator==(const Owner&) const = default;
};

/// Where an object was read. One that a controller would make has its maker's.
struct Source {
  const std::string* file = nullptr;  // lives as long as the process
  std::uint32_t line = 0;
  std::uint32_t order = 0;  // its position among all the objects of the input
};

Source source_of(const doc::Field& object);

struct Meta {
  std::string name;
  std::string ns;  // the namespace; empty for a cluster-wide object
  std::string uid;
  Labels labels;
  /// Only those that scheduling_reads() names.
  Labels annotations;
  Owner controller;
  std::int64_t created = 0;         // seconds since 1970, or 0
  std::int64_t deleted = 0;         // deletionTimestamp, in the same way
  std::int64_t deletion_grace = 0;  // seconds
  bool terminating = false;
  /// It tells a creationTimestamp at the very start of 1970 from none.
  bool has_creation_time = false;
  /// A manifest or an edited export met the cluster's object of this name, and this is what became of the two.
  bool is_update = false;
  /// Helm and Argo CD delete the cluster's object before they apply a hook.
  bool is_hook = false;
  HookEvents hook_events;
  /// A planned pod that would take the name of an existing one. Looking that name up finds the existing one.
  bool is_namesake = false;
  Source source;
  /// The object as read, or the template that it was made from. It may be empty unless the loader was asked to keep it.
  doc::Document document;

  /// A manifest that no API server has seen yet.
  bool is_raw() const { return uid.empty(); }
  /// "namespace/name", or just the name.
  std::string key() const { return ns.empty() ? name : ns + "/" + name; }
  Place place(std::string_view kind, std::string field = {}) const;
};

/// Whether scheduling or the hooks read an annotation with this key: Koordinator's, those of scheduler-plugins and
/// cluster-autoscaler, and Kubernetes' own on storage and mirror pods. Any other may hold a secret, and is neither kept
/// nor written.
bool scheduling_reads(std::string_view annotation);

/// Holds an object of a built-in kind against the API server's rules (see fields.hpp), and reads its metadata. So a
/// decoder calls it first. A namespaced object without a namespace is in `default`.
Meta decode_meta(const doc::Field& object, std::string_view kind, Notes& notes);
/// The same for a Pod's manifest whose spec has passed before.
Meta decode_meta_beside_spec(const doc::Field& pod, Notes& notes);
/// The same for an add-on's object, of which only the metadata is checked.
Meta decode_meta(const doc::Field& object, Scope scope, Notes& notes);
/// The labels and annotations of a template, which needs no name.
Meta decode_template_meta(const doc::Field& object);

}  // namespace koord::kube
