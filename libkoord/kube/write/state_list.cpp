#include "kube/write/state_list.hpp"

#include <nlohmann/json.hpp>

#include "kube/write/snapshot_trimmer.hpp"

namespace koord::kube {
namespace {

void write_json(doc::Writer& out, const Json& value) {
  if (value.is_object()) {
    out.begin_object();
    for (const auto& [key, member] : value.items()) write_json(out.key(key), member);
    out.end();
  } else if (value.is_array()) {
    out.begin_array();
    for (const Json& item : value) write_json(out, item);
    out.end();
  } else if (value.is_string()) {
    out.value(value.get_ref<const std::string&>());
  } else if (value.is_boolean()) {
    out.value(value.get<bool>());
  } else if (value.is_number_unsigned()) {
    out.value(value.get<std::uint64_t>());
  } else if (value.is_number_integer()) {
    out.value(value.get<std::int64_t>());
  } else if (value.is_number_float()) {
    out.value(value.get<double>());
  } else {
    out.null();
  }
}

/// A number that no double holds, such as the quantity 1e999, becomes a string.
Json number_of(std::string_view text) {
  const Json number = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return number.is_discarded() ? Json(text) : number;
}

Json identity_of(StateList::Kind kind, const Meta& meta) {
  Json metadata{{"name", meta.name}};
  if (!meta.ns.empty()) metadata["namespace"] = meta.ns;
  metadata["uid"] = uid_or_stand_in(meta, kind.name);
  if (const Owner& owner = meta.controller; owner && !meta.document.root()) {
    metadata["ownerReferences"].push_back({{"apiVersion", owner.api_version},
                                           {"kind", owner.kind},
                                           {"name", owner.name},
                                           {"uid", uid_or_stand_in({.name = owner.name, .ns = meta.ns}, owner.kind)},
                                           {"controller", true}});
  }
  return {{"apiVersion", kind.api_version}, {"kind", kind.name}, {"metadata", metadata}};
}

/// Drops the user, the password and the query.
std::string without_credentials(std::string url) {
  url.erase(std::min(url.size(), url.find_first_of("?#")));
  const std::size_t scheme_end = url.find("://");
  const std::size_t host = scheme_end == std::string::npos ? 0 : scheme_end + 3;
  const std::size_t at = url.rfind('@');
  if (at != std::string::npos && at >= host) url.erase(host, at + 1 - host);
  return url;
}

}  // namespace

Json json_of(const doc::Value& value) {
  Json json;
  switch (value.type()) {
    case doc::Type::null: break;
    case doc::Type::boolean: json = value.text() == "true"; break;
    case doc::Type::number: json = number_of(value.text()); break;
    case doc::Type::string: json = value.text(); break;
    case doc::Type::array:
      json = Json::array();
      for (const doc::Value& item : value.children()) json.push_back(json_of(item));
      break;
    case doc::Type::object:
      json = Json::object();
      // Keys are unique already, and looking each up first would take quadratic time.
      for (const doc::Value& member : value.children()) {
        json.get_ref<Json::object_t&>().emplace_back(std::string(member.key()), json_of(member));
      }
      break;
  }
  return json;
}

StateList::StateList(doc::Writer& out) : out_(out) {
  out_.begin_object().member("apiVersion", "v1");
  out_.key("metadata").begin_object(true).member("resourceVersion", doc::api_version).end();
  out_.key("items").begin_array();
}

void StateList::add(const Pod& pod, const PodOverrides& overrides) {
  std::vector<std::string> added_keys;
  for (const auto& [key, value] : overrides.annotations) added_keys.push_back(key);
  SnapshotTrimmer trimmer(out_, "Pod", std::move(added_keys));
  write_pod(trimmer, pod, overrides);
}

void StateList::add(const Node& node) {
  Node with_uid = node;
  with_uid.meta.uid = uid_or_stand_in(node.meta, "Node");
  SnapshotTrimmer trimmer(out_, "Node");
  write_node(trimmer, with_uid);
}

void StateList::add(Kind kind, const Meta& meta) { add(kind, meta, Json::object()); }

void StateList::add(Kind kind, const Meta& meta, const Json& patch) {
  Json object = json_of(meta.document.root().value());
  object.merge_patch(identity_of(kind, meta));
  object.merge_patch(patch);
  SnapshotTrimmer trimmer(out_, kind.name);
  write_json(trimmer, object);
}

void StateList::add_scheduler_config(const doc::Field& config) {
  Json object{{"apiVersion", "kubescheduler.config.k8s.io/v1"}, {"kind", "KubeSchedulerConfiguration"}};
  for (const doc::Field member : config.members()) {
    if (member && !object.contains(member.key())) object[member.key()] = json_of(member.value());
  }
  object.erase("metadata");
  for (std::size_t at = 0; at < config["extenders"].items().size(); ++at) {
    const doc::Field written = config["extenders"].items()[at];
    Json& extender = object["extenders"][at];
    extender["urlPrefix"] = without_credentials(written["urlPrefix"].text());
    if (!written["tlsConfig"]["keyData"]) continue;
    extender["tlsConfig"].erase("keyData");
    extender["tlsConfig"].erase("certData");
  }
  write_json(out_, object);
}

void StateList::finish(const std::vector<std::string>& skipped, std::string_view server_version) {
  out_.end();
  if (!server_version.empty()) out_.member("serverVersion", server_version);
  if (!skipped.empty()) out_.array_member("skipped", skipped);
  // It comes last, as with kubectl, so that a YAML file that is cut short has no kind, and is refused.
  out_.member("kind", "List").end();
}

}  // namespace koord::kube
