#include "net/kind_lister.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "net/url.hpp"

namespace koord::net {
namespace {

std::string selector_query(const kube::SnapshotKind& kind) {
  std::vector<std::string> query;
  if (!kind.field_selector.empty()) query.push_back("fieldSelector=" + url_escaped(kind.field_selector));
  if (!kind.label_selector.empty()) query.push_back("labelSelector=" + url_escaped(kind.label_selector));
  return query.empty() ? "" : "?" + join(query, "&");
}

}  // namespace

KindLister::KindLister(ApiClient& api, int page_size) : api_(api), page_size_(page_size) {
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

void KindLister::list(const kube::SnapshotKind& kind, const kube::ObjectSink& sink) {
  for (const std::string& api_version : versions_to_try(kind)) {
    bool has_objects = false;
    const auto take_item = [&](const doc::Field& item) {
      sink({api_version, kind.name, item});
      has_objects = true;
    };
    try {
      api_.list(path_of(kind, api_version) + selector_query(kind), take_item, page_size_, kind.name);
      return;
    } catch (const ApiError& error) {
      // RBAC refuses before the server looks whether it has the kind.
      if (error.status() == 403 && !kind.group.empty() && !has_objects && is_absent(kind, api_version)) continue;
      if (error.status() == 403) {
        throw Error::could_not_run(error.message(),
                                   fmt::format("get the right to list them, or go without: --skip {}", kind.resource));
      }
      if (error.status() != 404 || kind.group.empty() || has_objects || !is_absent(kind, api_version)) throw;
    }
  }
}

std::optional<std::string> KindLister::served_version(const kube::SnapshotKind& kind) {
  for (const std::string& api_version : versions_to_try(kind)) {
    if (kind.group.empty() || !is_absent(kind, api_version)) return api_version;
  }
  return std::nullopt;
}

/// Ours first. Another is better than none: `simulate` can then say what it does not model.
std::vector<std::string> KindLister::versions_to_try(const kube::SnapshotKind& kind) const {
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

std::string KindLister::path_of(const kube::SnapshotKind& kind, const std::string& api_version) {
  return fmt::format("/{}/{}/{}", kind.group.empty() ? "api" : "apis", api_version, kind.resource);
}

/// A group may be served without one of its kinds. But a proxy, or a server that is starting, answers 404 too, so
/// only the group's own list of its resources is believed.
bool KindLister::is_absent(const kube::SnapshotKind& kind, const std::string& api_version) {
  const std::optional<doc::Document> discovery = api_.find("/apis/" + api_version);
  if (!discovery || discovery->root()["kind"].value().text() != "APIResourceList") return false;
  return std::ranges::none_of(discovery->root()["resources"].value().children(), [&](const doc::Value& resource) {
    const doc::Value* name = resource.find("name");
    return name != nullptr && name->text() == kind.resource;
  });
}

}  // namespace koord::net
