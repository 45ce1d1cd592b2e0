#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/hash.hpp"
#include "doc/field.hpp"
#include "kube/api/notes.hpp"

namespace koord::kube {

/// Amounts by resource name, sorted by name.
class ResourceList {
 public:
  using Entry = std::pair<std::string, Quantity>;

  /// Rounds as the API server does, and refuses a negative amount.
  static ResourceList decode(const doc::Field& map, Notes& notes);

  const Quantity* find(std::string_view name) const {
    for (const Entry& entry : entries_) {
      if (entry.first == name) return &entry.second;
    }
    return nullptr;
  }
  /// Zero when absent.
  Quantity operator[](std::string_view name) const {
    const Quantity* amount = find(name);
    return amount != nullptr ? *amount : Quantity();
  }
  void set(std::string_view name, Quantity amount) { slot(name) = amount; }

  void add(const ResourceList& other);
  /// Keeps the larger amount of each resource.
  void raise_to(const ResourceList& other);
  /// Takes the resources that are absent here.
  void fill_from(const ResourceList& other);

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool empty() const { return entries_.empty(); }
  bool operator==(const ResourceList&) const = default;
  void add_to(Hash& hash) const;

 private:
  Quantity& slot(std::string_view name);

  std::vector<Entry> entries_;
};

inline bool is_hugepages(std::string_view name) { return name.starts_with("hugepages-"); }
/// A name outside kubernetes.io, such as nvidia.com/gpu.
bool is_extended_resource(std::string_view name);
/// What the scheduler counts besides cpu, memory, ephemeral-storage and pods.
bool is_scalar_resource(std::string_view name);

/// The whole number that the scheduler works with: millicores for cpu, and units for all else.
inline std::int64_t scheduler_units(std::string_view name, Quantity amount) {
  return name == "cpu" ? amount.millis() : amount.units();
}
/// Such a number for people: "1500m", "2.5Gi".
std::string amount_text(std::string_view name, std::int64_t scheduler_units);

}  // namespace koord::kube
