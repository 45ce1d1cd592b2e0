#include "kube/read/objects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "doc/read.hpp"
#include "doc/stray_text.hpp"
#include "doc/writer.hpp"
#include "kube/api/fields.hpp"
#include "kube/read/bundles.hpp"
#include "kube/read/list_pages.hpp"
#include "kube/read/not_objects.hpp"

namespace koord::kube {
namespace {

/// What an item is, if it does not say so itself.
struct ItemType {
  std::string_view api_version, kind;
};

/// The lists of a kube-scheduler-simulator snapshot.
constexpr std::pair<std::string_view, ItemType> snapshot_parts[] = {
    {"namespaces", {"v1", "Namespace"}},
    {"priorityClasses", {"scheduling.k8s.io/v1", "PriorityClass"}},
    {"storageClasses", {"storage.k8s.io/v1", "StorageClass"}},
    {"pvs", {"v1", "PersistentVolume"}},
    {"pvcs", {"v1", "PersistentVolumeClaim"}},
    {"nodes", {"v1", "Node"}},
    {"pods", {"v1", "Pod"}},
};

/// A release has its own objects of these kinds, which say nothing of the cluster's.
constexpr std::string_view kinds_of_a_release[] = {
    "Pod",
    "Deployment",
    "ReplicaSet",
    "ReplicationController",
    "StatefulSet",
    "DaemonSet",
    "Job",
    "Service",
    "Namespace",
    "PodDisruptionBudget",
    "PersistentVolumeClaim",
    "ResourceClaim",
    "ResourceClaimTemplate",
    "PodGroup",
};

ItemType item_type_of(const doc::Field& list) {
  constexpr std::string_view suffix = "List";
  const std::string_view kind = list["kind"].string("");
  return {list["apiVersion"].string(""), kind.ends_with(suffix) ? kind.substr(0, kind.size() - suffix.size()) : ""};
}

/// Our snapshots have their version in apiVersion. A state, which kubectl must take, has it in resourceVersion.
doc::Field koordctl_version_of(const doc::Field& list) {
  for (const doc::Field version : {list["apiVersion"], list["metadata"]["resourceVersion"]}) {
    if (version.value().text().starts_with("koordctl/")) return version;
  }
  return {};
}

void refuse_other_version(const doc::Field& list) {
  const doc::Field version = koordctl_version_of(list);
  if (!version || version.string() == doc::api_version) return;
  version.fail(fmt::format("this release reads only {}, not {}", doc::api_version, version.string()),
               "use the koordctl that wrote it");
}

void refuse_joined_documents(const doc::Field& object) {
  for (const char* key : {"apiVersion", "kind", "metadata", "items"}) {
    if (!object[key].value().is_repeated()) continue;
    throw Error::bad_input(fmt::format("the key {} is repeated, so one object would hide another", key),
                           object[key].line_place(), "put --- between documents, and - before each item of a list");
  }
}

/// With 2>&1, a line such as "Error from server (Forbidden): ..." reads as one more key of the list.
void refuse_stray_keys(const doc::Field& object) {
  for (const doc::Field member : object.members()) {
    const std::string hint = doc::stray_key_hint(member.key());
    if (!hint.empty()) throw Error::bad_input("is no part of the list", member.line_place(), hint);
  }
}

/// kubectl and --write-state put a YAML list's kind after its items.
[[noreturn]] void refuse_cut_list(const doc::Field& list) {
  throw Error::bad_input("the list is incomplete: it has no \"kind: List\"", list.line_place(),
                         "that comes after the items, so the file may be cut short: save it again");
}

/// Takes the documents of the input apart into objects.
class ObjectReader {
 public:
  ObjectReader(const ObjectSink& sink, const PrepareObject& prepare) : sink_(sink) {
    documents_ = {.on_document = [this](const doc::Field& document) { take_document(document); },
                  .on_item = [this](const doc::Field& item) { take_streamed_item(item); },
                  .unwanted_key = "managedFields",
                  .on_list_start = [this](const doc::Field& head) { start_list(head); },
                  .aliases = &aliases_};
    if (!prepare) return;
    documents_.prepare_item = [&prepare](const doc::Field& item) {
      return prepare({item["apiVersion"].string(""), item["kind"].string(""), item});
    };
  }

  void read_argument(const std::string& path) {
    has_answer_ = false;
    const std::vector<std::string> files = doc::expand_paths({path});
    is_in_directory_ = files.front() != path;
    is_in_a_bundle_ = is_in_directory_ && is_a_support_bundle(files);
    for (const std::string& file : files) {
      read_file(file);
    }
    if (has_answer_) return;
    throw Error::bad_input("holds no objects", {.file = path == "-" ? "<stdin>" : path},
                           "check that the command which makes it succeeds");
  }

  Coverage finish() {
    pages_.check();
    return std::move(coverage_);
  }

 private:
  /// The list whose items are being streamed.
  struct OpenList {
    /// Its members before `items`.
    doc::Document head;
    std::size_t items = 0;
    /// Items that wait for the list's kind, which says what they are.
    std::vector<doc::Document> held;
    /// The fault of the latest item. If the list ends there without a kind, the real fault is that it is cut short.
    std::optional<Error> fault;
  };

  void read_file(const std::string& file) {
    try {
      doc::read_stream(file, documents_);
    } catch (const Error&) {
      if (list_.fault) throw *list_.fault;
      throw;
    }
  }

  void start_list(const doc::Field& head) {
    refuse_other_version(head);
    list_.head = doc::Document(head);
  }

  void take_streamed_item(const doc::Field& item) {
    if (list_.fault) throw *list_.fault;
    ++list_.items;
    const doc::Field head = list_.head.root();
    if (head["kind"]) {
      take(item, item_type_of(head));
    } else if (!list_.held.empty() || (item.type() == doc::Type::object && !item["kind"])) {
      list_.held.emplace_back(item);
    } else {
      try {
        take(item, {});
      } catch (const Error& error) {
        list_.fault = error;
      }
    }
  }

  void take_document(const doc::Field& document) {
    const OpenList list = std::exchange(list_, {});
    if (is_in_directory_ && is_about_something_else(document, is_in_a_bundle_)) {
      const std::string_view file = document.origin()->file;
      coverage_.add_passed_over(file);
      const std::string resource = resource_with_errors(file);
      if (!resource.empty()) coverage_.add_skipped(resource, document.line_place());
      return;
    }
    if (document.value().find("items") != nullptr) {
      refuse_stray_keys(document);
      const bool is_named = static_cast<bool>(document["metadata"]["name"]);
      if (!document["kind"].value().text().ends_with("List") && !is_named) refuse_cut_list(document);
    }
    if (list.fault) throw *list.fault;
    for (const doc::Document& item : list.held) take(item.root(), item_type_of(document));
    take(document, {}, list.items);
  }

  void take(const doc::Field& field, ItemType type, std::size_t streamed_items = 0) {
    if (!field) return;
    if (field.type() == doc::Type::array) {
      has_answer_ |= field.items().empty();
      for (const doc::Field item : field.items()) take(item, {});
      return;
    }
    if (field.type() != doc::Type::object) refuse_document_without_kind(field);
    refuse_joined_documents(field);
    if (const std::string_view own = field["kind"].string(""); !own.empty())
      type = {field["apiVersion"].string(""), own};
    if (type.kind.empty()) {
      take_without_kind(field);
    } else if (type.kind.ends_with("List") && (type.kind == "List" || !field["metadata"]["name"])) {
      take_list(field, streamed_items);
    } else {
      take_object(field, type);
    }
  }

  void take_list(const doc::Field& list, std::size_t streamed_items) {
    refuse_other_version(list);
    if (list.value().find("items") == nullptr) list["items"].fail("is missing", "is the file cut short?");
    const ItemType type = item_type_of(list);
    // A server may say "none" with null. In a plain List, that is what a cut just after "items:" leaves.
    has_answer_ |= list["items"] || !type.kind.empty();
    pages_.add(list, streamed_items + list["items"].items().size());
    if (!type.kind.empty()) coverage_.add_supplied(type.kind);
    if (koordctl_version_of(list)) {
      if (const doc::Field taken = list["takenAt"]) coverage_.add_snapshot(taken.timestamp());
      if (const doc::Field until = list["watchedUntil"]) coverage_.add_recording(until.line_place());
      if (const auto version = WrittenVersion::parse(list["serverVersion"].string("")))
        coverage_.add_server_version(*version);
      for (const doc::Field resource : list["skipped"].items())
        coverage_.add_skipped(resource.string(), resource.line_place());
    }
    for (const doc::Field item : list["items"].items()) take(item, type);
  }

  void take_object(const doc::Field& field, ItemType type) {
    const bool is_root = field.origin()->root == &field.value();
    const doc::Origin origin{field.origin()->file, &field.value(), type.kind,
                             is_root ? field.origin()->prepared : nullptr};
    const Object object{type.api_version, type.kind, doc::Field(origin)};
    if (object.group() == "koordctl") {
      // A gate's directory may well hold its expectations beside its manifests.
      if (is_in_directory_) return;
      object.field.fail("is one of koordctl's own files, and holds no Kubernetes objects");
    }
    refuse_if_not_an_object(object);
    has_answer_ = true;
    if (is_dumped(field) || std::ranges::count(kinds_of_a_release, type.kind) == 0) coverage_.add_supplied(type.kind);
    sink_(object);
  }

  void take_without_kind(const doc::Field& field) {
    if (field.members().empty()) return;
    const bool is_snapshot = field.value().find("nodes") != nullptr || field.value().find("pods") != nullptr;
    if (!is_snapshot || field["apiVersion"]) refuse_document_without_kind(field);
    has_answer_ = true;
    for (const auto& [key, type] : snapshot_parts) {
      for (const doc::Field item : field[key].items()) take(item, type);
    }
    take(field["schedulerConfig"], {"kubescheduler.config.k8s.io/v1", "KubeSchedulerConfiguration"});
  }

  const ObjectSink& sink_;
  doc::Sink documents_;
  doc::AliasCount aliases_;
  OpenList list_;
  ListPages pages_;
  Coverage coverage_;
  /// The present argument has given an object, or a list, which may say that there is none.
  bool has_answer_ = false;
  bool is_in_directory_ = false;
  bool is_in_a_bundle_ = false;
};

}  // namespace

Coverage read_objects(const std::vector<std::string>& paths, const ObjectSink& sink, const PrepareObject& prepare) {
  ObjectReader reader(sink, prepare);
  for (const std::string& path : paths) reader.read_argument(path);
  return reader.finish();
}

}  // namespace koord::kube
