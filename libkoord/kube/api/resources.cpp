#include "kube/api/resources.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace koord::kube {
namespace {

bool is_in_bytes(std::string_view name) {
  return name.ends_with("memory") || name.ends_with("storage") || is_hugepages(name);
}

}  // namespace

ResourceList ResourceList::decode(const doc::Field& map, Notes& notes) {
  ResourceList list;
  list.entries_.reserve(map.members().size());
  for (const doc::Field member : map.members()) {
    const Quantity amount = member ? member.quantity().rounded_to_millis() : Quantity();
    if (amount.is_negative()) member.fail("must not be negative");
    const std::string_view text = member.value().text();
    // An API server writes 0.1Gi as 107374182400m, which is no slip.
    if (text.ends_with('m') && is_in_bytes(member.key()) && amount.units() < 1024) {
      notes.warn("millibytes", member.place(),
                 fmt::format("{} is {} byte{}, as m means a thousandth; did you mean {}Mi?", text, amount.units(),
                             amount.units() == 1 ? "" : "s", text.substr(0, text.size() - 1)));
    }
    list.set(member.key(), amount);
  }
  return list;
}

Quantity& ResourceList::slot(std::string_view name) {
  if (entries_.empty() || entries_.back().first < name) return entries_.emplace_back(name, Quantity()).second;
  auto at = std::partition_point(entries_.begin(), entries_.end(), [&](const Entry& e) { return e.first < name; });
  if (at->first != name) at = entries_.emplace(at, name, Quantity());
  return at->second;
}

void ResourceList::add(const ResourceList& other) {
  if (empty()) {
    *this = other;
    return;
  }
  for (const auto& [name, amount] : other) slot(name) += amount;
}

void ResourceList::raise_to(const ResourceList& other) {
  for (const auto& [name, amount] : other) {
    Quantity& own = slot(name);
    own = std::max(own, amount);
  }
}

void ResourceList::fill_from(const ResourceList& other) {
  for (const auto& [name, amount] : other) {
    if (find(name) == nullptr) set(name, amount);
  }
}

void ResourceList::add_to(Hash& hash) const {
  for (const auto& [name, amount] : entries_) hash.add(name.size()).add(amount.hash());
}

bool is_extended_resource(std::string_view name) {
  return name.find('/') != std::string_view::npos && name.find("kubernetes.io/") == std::string_view::npos &&
         !name.starts_with("requests.");
}

bool is_scalar_resource(std::string_view name) {
  return is_extended_resource(name) || name.find("kubernetes.io/") != std::string_view::npos || is_hugepages(name) ||
         name.starts_with("attachable-volumes-");
}

std::string amount_text(std::string_view name, std::int64_t scheduler_units) {
  if (name == "cpu") {
    return scheduler_units % 1000 == 0 ? std::to_string(scheduler_units / 1000) : fmt::format("{}m", scheduler_units);
  }
  return is_in_bytes(name) ? approximate_bytes(scheduler_units) : std::to_string(scheduler_units);
}

}  // namespace koord::kube
