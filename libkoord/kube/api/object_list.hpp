#pragma once

#include <algorithm>
#include <deque>
#include <map>

#include "base/hash_index.hpp"
#include "kube/api/meta.hpp"

namespace koord::kube {

/// The objects of one kind, in order and by name. Adding one does not move the others.
template <typename T>
class ObjectList {
 public:
  std::optional<std::uint32_t> index_of(std::string_view ns, std::string_view name) const {
    return index_.find(hash_of(ns, name),
                       [&](std::uint32_t at) { return items_[at].meta.name == name && items_[at].meta.ns == ns; });
  }
  const T* find(std::string_view ns, std::string_view name) const {
    const auto at = index_of(ns, name);
    return at ? &items_[*at] : nullptr;
  }
  T* find(std::string_view ns, std::string_view name) {
    const auto at = index_of(ns, name);
    return at ? &items_[*at] : nullptr;
  }
  const T* find(std::string_view name) const { return find("", name); }
  T* find(std::string_view name) { return find("", name); }

  /// In order. Only for a kind that says `is_listed_by_namespace`.
  std::vector<const T*> in_namespace(std::string_view ns) const {
    static_assert(T::is_listed_by_namespace);
    std::vector<const T*> found;
    for (auto [at, end] = by_namespace_.equal_range(ns); at != end; ++at) found.push_back(&items_[at->second]);
    return found;
  }

  /// Its name must be new, unless it is a namesake.
  T& add(T object) {
    add_to_index(object.meta, items_.size());
    return items_.emplace_back(std::move(object));
  }

  template <typename Test>
  void erase_if(Test test) {
    if (std::erase_if(items_, test) > 0) rebuild_index();
  }

  template <typename Less>
  void sort(Less less) {
    if (std::is_sorted(items_.begin(), items_.end(), less)) return;
    std::stable_sort(items_.begin(), items_.end(), less);
    rebuild_index();
  }

  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }
  T& operator[](std::size_t index) { return items_[index]; }
  const T& operator[](std::size_t index) const { return items_[index]; }
  std::size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }

 private:
  static std::uint64_t hash_of(std::string_view ns, std::string_view name) { return Hash().add(ns).add(name).value(); }

  void add_to_index(const Meta& meta, std::size_t position) {
    if (!meta.is_namesake) index_.add(hash_of(meta.ns, meta.name), position);
    if constexpr (requires { T::is_listed_by_namespace; }) by_namespace_.emplace(meta.ns, position);
  }

  void rebuild_index() {
    index_ = {};
    by_namespace_.clear();
    for (std::size_t at = 0; at < size(); ++at) add_to_index(items_[at].meta, at);
  }

  std::deque<T> items_;
  HashIndex index_;
  std::multimap<std::string, std::uint32_t, std::less<>> by_namespace_;
};

}  // namespace koord::kube
