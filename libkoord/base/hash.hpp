#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace koord {

/// A fast hash that is the same on every run and little-endian machine, because seeded tie-breaks depend on it.
class Hash {
 public:
  static std::uint64_t mix(std::uint64_t left, std::uint64_t right) {
    const unsigned __int128 product = static_cast<unsigned __int128>(left ^ right) * 0x9e3779b97f4a7c15;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }

  Hash& add(std::uint64_t number) {
    state_ = mix(state_, number);
    return *this;
  }

  Hash& add(std::string_view text) {
    std::uint64_t word = 0;
    for (; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
      std::memcpy(&word, text.data(), sizeof word);
      add(word);
    }
    word = text.size() + 1;
    for (const char letter : text) word = word << 8 | static_cast<unsigned char>(letter);
    return add(word);
  }

  std::uint64_t value() const { return state_; }

 private:
  std::uint64_t state_ = 0x243f6a8885a308d3;
};

}  // namespace koord
