#include "net/snapshot.hpp"

#include <algorithm>
#include <ctime>

#include "base/output.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "kube/write/snapshot_kinds.hpp"
#include "kube/write/snapshot_trimmer.hpp"

namespace koord::net {
namespace {

using kube::SnapshotKind;

std::vector<std::string> skipped_resources(const std::vector<std::string>& lists) {
  std::vector<std::string_view> known;
  for (const SnapshotKind& kind : kube::listed_snapshot_kinds()) {
    if (known.empty() || known.back() != kind.resource) known.push_back(kind.resource);
  }
  std::vector<std::string> skipped;
  for (const std::string& list : lists) {
    for (const std::string_view word : split(list, ",")) {
      if (std::ranges::count(known, word) == 0) {
        const std::string hint = did_you_mean(word, known);
        throw Error::bad_input(fmt::format("--skip: a snapshot has no \"{}\"", word), {},
                               hint.empty() ? "it has " + join(known, ", ") : hint);
      }
      skipped.emplace_back(word);
    }
  }
  return skipped;
}

/// Reads one kind after another from a server.
class KindLister {
 public:
  KindLister(ApiClient& api, const SnapshotOptions& options) : api_(api), options_(options) {
    const doc::Document discovery = api.get("/apis");
    try {
      if (discovery.root()["kind"].string("") != "APIGroupList") discovery.root()["kind"].fail("is not APIGroupList");
      for (const doc::Field group : discovery.root()["groups"].items()) {
        for (const doc::Field version : group["versions"].items()) {
          served_.push_back({std::string(group["name"].string()), std::string(version["version"].string())});
        }
      }
    } catch (const Error&) {
      throw Error::could_not_run(api.url() + " is not a Kubernetes API server");
    }
  }

  /// Returns how many objects there were.
  std::size_t write_objects(doc::Writer& out, const SnapshotKind& kind) {
    kube::SnapshotTrimmer trimmer(out, kind.name, options_.annotation_prefixes);
    for (const std::string& api_version : versions_to_try(kind)) {
      std::size_t count = 0;
      const auto write_item = [&](const doc::Field& item) {
        // The items of a built-in kind's list carry neither apiVersion nor kind.
        trimmer.begin_object(true).member("apiVersion", api_version).member("kind", kind.name);
        for (const doc::Value& member : item.value().children()) {
          if (member.key() != "apiVersion" && member.key() != "kind") trimmer.member(member.key(), member);
        }
        trimmer.end();
        ++count;
      };
      try {
        api_.list(list_path(kind, api_version), write_item, static_cast<int>(options_.page_size), kind.name);
        return count;
      } catch (const ApiError& error) {
        // RBAC refuses before the server looks whether it has the kind.
        if (error.status() == 403 && !kind.group.empty() && count == 0 && is_absent(kind, api_version)) continue;
        if (error.status() == 403) {
          throw Error::could_not_run(
              error.message(), fmt::format("get the right to list them, or go without: --skip {}", kind.resource));
        }
        if (error.status() != 404 || kind.group.empty() || count > 0 || !is_absent(kind, api_version)) throw;
      }
    }
    return 0;
  }

 private:
  struct GroupVersion {
    std::string group;
    std::string version;
  };

  /// Ours first. Another is better than none: `simulate` can then say what it does not model.
  std::vector<std::string> versions_to_try(const SnapshotKind& kind) const {
    if (!kind.needed_group.empty() && std::ranges::count(served_, kind.needed_group, &GroupVersion::group) == 0)
      return {};
    if (kind.group.empty()) return {std::string(kind.version)};
    std::vector<std::string> versions;
    for (const GroupVersion& served : served_) {
      if (served.group != kind.group) continue;
      const auto place = served.version == kind.version ? versions.begin() : versions.end();
      versions.insert(place, served.group + "/" + url_escaped(served.version));
    }
    return versions;
  }

  static std::string list_path(const SnapshotKind& kind, const std::string& api_version) {
    const std::string path = fmt::format("/{}/{}/{}", kind.group.empty() ? "api" : "apis", api_version, kind.resource);
    std::vector<std::string> query;
    if (!kind.field_selector.empty()) query.push_back("fieldSelector=" + url_escaped(kind.field_selector));
    if (!kind.label_selector.empty()) query.push_back("labelSelector=" + url_escaped(kind.label_selector));
    return query.empty() ? path : path + "?" + join(query, "&");
  }

  /// A group may be served without one of its kinds. But a proxy, or a server that is starting, answers 404 too, so
  /// only the group's own list of its resources is believed.
  bool is_absent(const SnapshotKind& kind, const std::string& api_version) {
    const std::optional<doc::Document> discovery = api_.find("/apis/" + api_version);
    if (!discovery || discovery->root()["kind"].value().text() != "APIResourceList") return false;
    return std::ranges::none_of(discovery->root()["resources"].value().children(), [&](const doc::Value& resource) {
      const doc::Value* name = resource.find("name");
      return name != nullptr && name->text() == kind.resource;
    });
  }

  ApiClient& api_;
  const SnapshotOptions& options_;
  std::vector<GroupVersion> served_;
};

/// As "v1.33.4-eks-5e0fdde". A proxy may keep it from us, and the nodes then tell the release.
std::string server_version(ApiClient& api) {
  try {
    return std::string(api.get("/version").root()["gitVersion"].value().text());
  } catch (const ApiError& error) {
    if (error.status() != 403 && error.status() != 404) throw;
    return {};
  }
}

}  // namespace

SnapshotSummary take_snapshot(const SnapshotOptions& options) {
  SnapshotSummary summary{.skipped = skipped_resources(options.skip)};
  ApiClient api = options.kube.api();
  summary.server = api.url();
  Output file = Output::to_file(options.output_file);
  KindLister lister(api, options);
  const std::string version = server_version(api);

  const std::unique_ptr<doc::Writer> out = doc::json_writer(file);
  out->begin_object().member("apiVersion", doc::api_version).member("kind", "List");
  out->member("takenAt", timestamp_text(std::time(nullptr))).array_member("skipped", summary.skipped);
  if (!version.empty()) out->member("serverVersion", version);
  out->key("items").begin_array();
  // If a list fails from here on, whoever reads our pipe gets broken JSON, and not an empty cluster.
  file.flush();
  for (const SnapshotKind& kind : kube::listed_snapshot_kinds()) {
    if (std::ranges::count(summary.skipped, kind.resource) > 0) continue;
    const std::size_t count = lister.write_objects(*out, kind);
    if (count == 0) continue;
    if (summary.counts.empty() || summary.counts.back().resource != kind.resource)
      summary.counts.push_back({kind.resource, 0});
    summary.counts.back().objects += count;
  }
  out->end().end();
  file.finish();
  return summary;
}

}  // namespace koord::net
