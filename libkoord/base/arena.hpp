#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace koord {

/// Memory for many small plain objects that are all freed together. Moving it keeps them where they are.
class Arena {
 public:
  template <typename T>
  std::span<T> copy(std::span<const T> items) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (items.empty()) return {};
    T* first = static_cast<T*>(allocate(items.size_bytes()));
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }

  std::string_view copy(std::string_view text) {
    const std::span<char> kept = copy(std::span<const char>(text));
    return {kept.data(), kept.size()};
  }

  /// Frees everything, and keeps the largest block for the next use.
  void clear() {
    if (blocks_.size() > 1) blocks_.erase(blocks_.begin(), blocks_.end() - 1);
    used_ = 0;
  }

 private:
  void* allocate(std::size_t bytes) {
    constexpr std::size_t alignment = 8, first_block = 1 << 10, largest_step = 1 << 20;
    bytes = (bytes + alignment - 1) & ~(alignment - 1);
    if (blocks_.empty() || bytes > block_size_ - used_) {
      block_size_ = std::max(bytes, std::clamp(2 * block_size_, first_block, largest_step));
      blocks_.push_back(std::make_unique_for_overwrite<std::byte[]>(block_size_));
      used_ = 0;
    }
    used_ += bytes;
    return blocks_.back().get() + used_ - bytes;
  }

  std::vector<std::unique_ptr<std::byte[]>> blocks_;
  std::size_t block_size_ = 0;
  std::size_t used_ = 0;
};

}  // namespace koord
