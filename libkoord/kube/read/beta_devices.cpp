// Follows pkg/apis/resource/v1beta1/conversion.go.
#include "kube/read/beta_devices.hpp"

#include "base/arena.hpp"

namespace koord::kube {
namespace {

using ValueList = std::vector<doc::Value>;

/// An object or an array like `original`, with other children.
doc::Value with_children(const doc::Value& original, const ValueList& children, Arena& arena) {
  doc::Value changed(original.type(), arena.copy(std::span<const doc::Value>(children)), original.line());
  changed.set_key(original.key());
  return changed;
}

doc::Value without_basic(const doc::Value& device, Arena& arena) {
  ValueList members;
  for (const doc::Value& member : device.children()) {
    if (member.key() == "basic" && member.type() == doc::Type::object) {
      members.insert(members.end(), member.children().begin(), member.children().end());
    } else {
      members.push_back(member);
    }
  }
  return with_children(device, members, arena);
}

doc::Value with_exactly(const doc::Value& request, Arena& arena) {
  ValueList members, exact;
  for (const doc::Value& member : request.children()) {
    ValueList& home = member.key() == "name" || member.key() == "firstAvailable" ? members : exact;
    home.push_back(member);
  }
  // A request with alternatives is stored with an empty class.
  const doc::Value* alternatives = request.find("firstAvailable");
  if (alternatives == nullptr || alternatives->children().empty()) {
    members.push_back(with_children(request, exact, arena));
    members.back().set_key("exactly");
  }
  return with_children(request, members, arena);
}

/// Converts each object in the list at the end of the path.
doc::Value convert_items(const doc::Value& value, std::span<const std::string_view> path,
                         doc::Value (*convert)(const doc::Value&, Arena&), Arena& arena) {
  if (!value.is_container()) return value;
  ValueList children(value.children().begin(), value.children().end());
  for (doc::Value& child : children) {
    if (path.empty() && child.type() == doc::Type::object) {
      child = convert(child, arena);
    } else if (!path.empty() && child.key() == path.front()) {
      child = convert_items(child, path.subspan(1), convert, arena);
    }
  }
  return with_children(value, children, arena);
}

}  // namespace

void convert_beta_device_object(const Object& object, const ObjectSink& sink) {
  constexpr std::string_view version = "resource.k8s.io/v1";
  constexpr std::string_view to_devices[] = {"spec", "devices"};
  constexpr std::string_view to_template_requests[] = {"spec", "spec", "devices", "requests"};
  const std::span to_requests = std::span(to_template_requests).subspan(1);

  Arena arena;
  doc::Value root = object.field.value();
  if (object.kind == "ResourceSlice") root = convert_items(root, to_devices, without_basic, arena);
  if (object.kind == "ResourceClaim") root = convert_items(root, to_requests, with_exactly, arena);
  if (object.kind == "ResourceClaimTemplate") root = convert_items(root, to_template_requests, with_exactly, arena);
  ValueList members(root.children().begin(), root.children().end());
  for (doc::Value& member : members) {
    if (member.key() != "apiVersion") continue;
    member = doc::Value(doc::Type::string, version, member.line());
    member.set_key("apiVersion");
  }
  root = with_children(root, members, arena);
  const doc::Origin origin{object.field.origin()->file, &root, object.kind};
  sink({version, object.kind, doc::Field(origin)});
}

}  // namespace koord::kube
