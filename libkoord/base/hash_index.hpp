#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace koord {

/// Finds items that are stored elsewhere by their hash, without a copy of their keys or an allocation for each.
class HashIndex {
 public:
  /// The item with this hash for which `is_wanted(item)` holds.
  template <typename Test>
  std::optional<std::uint32_t> find(std::uint64_t hash, Test is_wanted) const {
    if (slots_.empty()) return std::nullopt;
    const auto tag = static_cast<std::uint32_t>(hash);
    for (std::size_t at = tag & mask(); slots_[at].item != vacant; at = (at + 1) & mask()) {
      if (slots_[at].tag == tag && is_wanted(slots_[at].item)) return slots_[at].item;
    }
    return std::nullopt;
  }

  void add(std::uint64_t hash, std::uint32_t item) {
    ++count_;
    if (2 * count_ > slots_.size()) {
      std::vector<Slot> old(std::max<std::size_t>(16, 2 * slots_.size()));
      old.swap(slots_);
      for (const Slot& slot : old) {
        if (slot.item != vacant) place(slot);
      }
    }
    place({static_cast<std::uint32_t>(hash), item});
  }

 private:
  static constexpr std::uint32_t vacant = UINT32_MAX;
  struct Slot {
    std::uint32_t tag = 0;
    std::uint32_t item = vacant;
  };

  std::size_t mask() const { return slots_.size() - 1; }
  void place(Slot slot) {
    std::size_t at = slot.tag & mask();
    while (slots_[at].item != vacant) at = (at + 1) & mask();
    slots_[at] = slot;
  }

  std::vector<Slot> slots_;
  std::size_t count_ = 0;
};

}  // namespace koord
