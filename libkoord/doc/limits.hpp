#pragma once

#include <cstddef>

/// Past one of these, reading stops with a bad-input Error. docs/limits.md lists them.
namespace koord::doc::limits {

/// Bytes in one document, or in one item of a list: lists themselves are streamed. etcd stores at most 1.5 MiB an
/// object; the room above that is for a simulator snapshot, which is one document. simdjson reserves six times as
/// much, and that must fit in 2 GiB with the tree.
constexpr std::size_t object_bytes = 128 << 20;
constexpr std::size_t object_values = 5'000'000;
constexpr std::size_t nesting = 200;
/// Values that the YAML of one input may gain through aliases, beyond `alias_gain_per_value` for each that it spells
/// out.
constexpr std::size_t alias_values = 1'000'000;
constexpr std::size_t alias_gain_per_value = 100;

}  // namespace koord::doc::limits
