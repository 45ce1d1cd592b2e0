#pragma once

#include "doc/field.hpp"
#include "hook/model/pod.hpp"

/// An outline is an object's JSON with only what the hooks read, so that it holds no secret and can be kept on disk.
/// Decoding it gives what decoding the object gave.
namespace koord::hook {

/// What the servers have said. A part is absent if no server has given it.
struct Outlines {
  std::optional<std::string> node;
  std::optional<std::string> slo;
  bool api_server_has_no_slo = false;
  std::optional<std::vector<std::string>> pods;

  std::vector<Pod> decode_pods() const;

  bool operator==(const Outlines&) const = default;
};

doc::Document parse_outline(const std::string& outline);

/// `decoded` is the same pod. If any of it is malformed, the outline has only its name.
std::string outline_of_pod(const doc::Field& object, const Pod& decoded);
// These objects must have been decoded without a fault.
std::string outline_of_node(const doc::Field& object);
std::string outline_of_slo(const doc::Field& object);

}  // namespace koord::hook
