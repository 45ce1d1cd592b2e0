#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// The little of protobuf's wire format that two calls need. Its library would cost a sweep too much to load.
namespace koord::net {

struct WireField {
  std::uint64_t number = 0;
  std::uint64_t integer = 0;
  std::string_view bytes;
};

/// Takes a field from the front of a message. Nothing at its end, or if it is malformed.
std::optional<WireField> take_wire_field(std::string_view& rest);

/// The last field with this number, which is how protobuf reads one that is not repeated.
WireField wire_field(std::string_view message, std::uint64_t number);

/// A field that holds a text or a message. `bytes` must be shorter than 128.
std::string with_wire_tag(int number, std::string_view bytes);

}  // namespace koord::net
