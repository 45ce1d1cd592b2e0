#include "kube/api/foreign_fields.hpp"

#include <fmt/core.h>

#include "kube/api/child_index.hpp"
#include "kube/api/field_storage.hpp"
#include "kube/api/stored_form.hpp"
#include "kube/api/template_digest.hpp"

namespace koord::kube {
namespace {

std::string field_id(std::string_view path) { return sha256_of(path).substr(0, 16); }

/// Whether a patch merges the children of the two. A volume keeps only the keys that the manifest has.
bool are_merged(const doc::Value& left, const doc::Value& right, std::string_view parent) {
  if (left.type() != right.type() || parent == "volumes") return false;
  return left.type() == doc::Type::object || (left.type() == doc::Type::array && !merge_key_of(left.key()).empty());
}

/// These are dealt with apart.
bool is_ours(std::string_view key) { return key == restarted_at_annotation || key == template_digest_annotation; }

/// `key` is that of `live`, or of its list if it is an item.
void collect_foreign(const doc::Value& live, const doc::Value& applied, std::string_view key, const std::string& path,
                     ForeignFields& foreign) {
  const bool is_list = live.type() == doc::Type::array;
  const ChildIndex in_applied(applied);
  for (const doc::Value& child : live.children()) {
    const std::string_view identity = identity_in(live, child);
    const std::string inner = fmt::format("{}\n{}", path, identity);
    const doc::Value* known = in_applied.find(identity);
    if (known != nullptr && known->type() != doc::Type::null) {
      if (are_merged(child, *known, key)) collect_foreign(child, *known, is_list ? key : identity, inner, foreign);
    } else if (is_list || (!is_ours(identity) && !is_stored_as_absent(child, live, key))) {
      foreign.insert(field_id(inner));
    }
  }
}

class ForeignMerger {
 public:
  ForeignMerger(const ForeignFields& foreign, doc::TreeBuilder& tree) : foreign_(foreign), tree_(tree) {}

  doc::Value merged(const doc::Value& manifest, const doc::Value& live, const std::string& path, bool is_all_foreign) {
    const auto path_of = [&](const doc::Value& child) { return fmt::format("{}\n{}", path, identity_in(live, child)); };
    const auto is_foreign = [&](const doc::Value& child) {
      return is_all_foreign || foreign_.contains(field_id(path_of(child)));
    };
    const ChildIndex in_manifest(manifest), in_live(live);
    std::vector<const doc::Value*> added;
    for (const doc::Value& child : live.children()) {
      if (in_manifest.find(identity_in(live, child)) != nullptr || is_ours(child.key()) || !is_foreign(child)) continue;
      added.push_back(&child);
      kept.insert(field_id(path_of(child)));
    }
    std::vector<doc::Value> children;
    auto next = added.begin();
    // Upstream deletes items in place, so as many new ones seem to have stood at the end of the live list.
    std::ptrdiff_t deleted = std::ranges::count_if(live.children(),
                                                   [&](const doc::Value& child) {
                                                     return in_manifest.find(identity_in(live, child)) == nullptr;
                                                   }) -
                             std::ssize(added);
    for (const doc::Value& child : manifest.children()) {
      const doc::Value* own = in_live.find(identity_in(manifest, child));
      // What stood before an item stays before it.
      const doc::Value* place = own;
      if (own == nullptr && deleted > 0) {
        place = live.children().data() + live.children().size();
        --deleted;
      }
      for (; place != nullptr && next != added.end() && *next < place; ++next) children.push_back(without_ours(**next));
      const bool is_merged = own != nullptr && are_merged(child, *own, manifest.key());
      children.push_back(is_merged ? merged(child, *own, path_of(*own), is_foreign(*own)) : child);
    }
    for (; next != added.end(); ++next) children.push_back(without_ours(**next));
    return tree_.like(manifest, children);
  }

  ForeignFields kept;

 private:
  doc::Value without_ours(const doc::Value& value) {
    return tree_.without(tree_.without(value, restarted_at_annotation), template_digest_annotation);
  }

  const ForeignFields& foreign_;
  doc::TreeBuilder& tree_;
};

}  // namespace

ForeignFields foreign_fields_of(const doc::Value& live, const doc::Value& applied) {
  ForeignFields foreign;
  collect_foreign(live, applied, "template", "", foreign);
  return foreign;
}

MergedTemplate with_foreign_fields(const doc::Value& manifest, const doc::Value& live, const ForeignFields& foreign,
                                   doc::TreeBuilder& tree) {
  ForeignMerger merger(foreign, tree);
  const doc::Value pod = merger.merged(manifest, live, "", false);
  return {pod, std::move(merger.kept)};
}

}  // namespace koord::kube
