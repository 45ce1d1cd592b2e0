#pragma once

#include <functional>
#include <map>
#include <optional>

#include "base/cpu_set.hpp"
#include "kube/api/meta.hpp"

/// Reading the JSON that Koordinator keeps in annotations. Each annotation is a struct with a static `key` and a static
/// `decode(const doc::Field&)`: see pod_annotations.hpp and node_annotations.hpp. An empty annotation counts as absent.
namespace koord::koordinator {

/// Calls `read` on the JSON in `text`, unless that is empty. A fault becomes an Error at `place()`, whose message
/// starts with the path inside the JSON. `read` must not read another annotation, nor keep its Field.
void read_json(std::string_view text, const std::function<Place()>& place,
               const std::function<void(const doc::Field&)>& read);

Place annotation_place(const kube::Meta& meta, std::string_view kind, std::string_view key);

/// From an annotation's value alone, as a container runtime hands it over. An Error's place is "annotation KEY".
template <typename Annotation>
std::optional<Annotation> parse_annotation(std::string_view text) {
  std::optional<Annotation> decoded;
  read_json(
      text, [] { return Place{.field = "annotation " + std::string(Annotation::key)}; },
      [&](const doc::Field& root) { decoded = Annotation::decode(root); });
  return decoded;
}

/// From a decoded object of this kind.
template <typename Annotation>
std::optional<Annotation> read_annotation(const kube::Meta& meta, std::string_view kind) {
  std::optional<Annotation> decoded;
  read_json(
      meta.annotations[Annotation::key], [&] { return annotation_place(meta, kind, Annotation::key); },
      [&](const doc::Field& root) { decoded = Annotation::decode(root); });
  return decoded;
}

/// From an object's document.
template <typename Annotation>
std::optional<Annotation> read_annotation(const doc::Field& object) {
  const doc::Field value = object["metadata"]["annotations"][Annotation::key];
  std::optional<Annotation> decoded;
  read_json(
      value.string(""), [&] { return value.place(); },
      [&](const doc::Field& root) { decoded = Annotation::decode(root); });
  return decoded;
}

/// The member that Go's encoding/json would put in a struct's field of this name: the last whose key is the same but
/// for its letter case. The keys of a Go map, such as resource names, match only exactly, so index those.
doc::Field field_of(const doc::Field& object, std::string_view name);

/// A list such as "0-3,8". Empty when absent.
CpuSet decode_cpu_list(const doc::Field& list);

/// One member of a map of resources, in millicores for cpu and in units for all else. It may not be negative.
std::optional<std::int64_t> decode_amount(const doc::Field& resources, std::string_view name);

/// By resource, in those same units.
using NamedAmounts = std::map<std::string, std::int64_t, std::less<>>;

NamedAmounts decode_amounts(const doc::Field& resources);
/// Such an amount as a quantity: "1500m", "4Gi".
std::string exact_amount_text(std::string_view name, std::int64_t amount);

}  // namespace koord::koordinator
