#include "kube/read/objects.hpp"

#include "doc/read.hpp"

namespace koord::kube {
namespace {

struct SnapshotPart {
  std::string_view key, api_version, kind;
};

constexpr SnapshotPart snapshot_parts[] = {
    {"namespaces", "v1", "Namespace"},
    {"priorityClasses", "scheduling.k8s.io/v1", "PriorityClass"},
    {"storageClasses", "storage.k8s.io/v1", "StorageClass"},
    {"pvs", "v1", "PersistentVolume"},
    {"pvcs", "v1", "PersistentVolumeClaim"},
    {"nodes", "v1", "Node"},
    {"pods", "v1", "Pod"},
};

class Flattener {
 public:
  explicit Flattener(const ObjectSink& sink) : sink_(sink) {}

  doc::Sink document_sink() {
    return {.on_document = [this](const doc::Field& document) { end_document(document); },
            .on_item = [this](const doc::Field& item) { take_item(item); },
            .unwanted_key = "managedFields"};
  }

 private:
  void take_item(const doc::Field& item) {
    // The list's own kind, which says what such an item is, may come after it.
    if (!held_.empty() || (item.type() == doc::Type::object && !item["kind"])) return (void)held_.emplace_back(item);
    take(item, {}, {});
  }

  void end_document(const doc::Field& document) {
    const std::vector<doc::Document> held = std::move(held_);
    held_.clear();
    for (const doc::Document& item : held) take_from_list(item.root(), document);
    take(document, {}, {});
  }

  void take_from_list(const doc::Field& item, const doc::Field& list) {
    const std::string_view kind = list["kind"].string("");
    take(item, list["apiVersion"].string(""), kind.ends_with("List") ? kind.substr(0, kind.size() - 4) : "");
  }

  void take(const doc::Field& field, std::string_view api_version, std::string_view kind) {
    if (!field) return;
    if (field.type() == doc::Type::array) {
      for (const doc::Field item : field.items()) take(item, {}, {});
      return;
    }
    if (field.type() != doc::Type::object) field.fail("expected a Kubernetes object, with apiVersion and kind");
    if (const std::string_view own = field["kind"].string(""); !own.empty()) {
      kind = own;
      api_version = field["apiVersion"].string("");
    }
    if (kind.empty()) return take_without_kind(field);
    if (kind.ends_with("List") && (kind == "List" || !field["metadata"]["name"])) {
      for (const doc::Field item : field["items"].items()) take_from_list(item, field);
      return;
    }
    const bool is_root = field.origin()->root == &field.value();
    const doc::Origin origin{field.origin()->file, &field.value(), kind, is_root ? field.origin()->prepared : nullptr};
    sink_({api_version, kind, doc::Field(origin)});
  }

  void take_without_kind(const doc::Field& field) {
    if (field.members().empty()) return;
    if (field["apiVersion"] || (field.value().find("nodes") == nullptr && field.value().find("pods") == nullptr)) {
      field["kind"].fail("is missing", "each document must be a Kubernetes object or a list of them");
    }
    for (const SnapshotPart& part : snapshot_parts) {
      for (const doc::Field item : field[part.key].items()) take(item, part.api_version, part.kind);
    }
    take(field["schedulerConfig"], "kubescheduler.config.k8s.io/v1", "KubeSchedulerConfiguration");
  }

  const ObjectSink& sink_;
  std::vector<doc::Document> held_;
};

}  // namespace

void read_objects(const std::vector<std::string>& paths, const ObjectSink& sink, const PrepareObject& prepare) {
  Flattener flattener(sink);
  doc::Sink documents = flattener.document_sink();
  if (prepare) {
    documents.prepare_item = [&](const doc::Field& item) {
      return prepare({item["apiVersion"].string(""), item["kind"].string(""), item});
    };
  }
  for (const std::string& path : doc::expand_paths(paths)) doc::read_stream(path, documents);
}

}  // namespace koord::kube
