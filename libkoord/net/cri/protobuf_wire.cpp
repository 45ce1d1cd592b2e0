#include "net/cri/protobuf_wire.hpp"

namespace koord::net {
namespace {

enum WireType : std::uint64_t { wire_varint = 0, wire_64_bits = 1, wire_bytes = 2, wire_32_bits = 5 };

std::optional<std::uint64_t> take_varint(std::string_view& rest) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64 && !rest.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(rest.front());
    rest.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

}  // namespace

std::optional<WireField> take_wire_field(std::string_view& rest) {
  const std::optional<std::uint64_t> tag = take_varint(rest);
  if (!tag) return std::nullopt;
  const std::uint64_t type = *tag & 7;
  std::optional<std::uint64_t> figure;  // the value of a varint, and otherwise the size
  if (type == wire_varint || type == wire_bytes) figure = take_varint(rest);
  if (type == wire_64_bits) figure = 8;
  if (type == wire_32_bits) figure = 4;
  if (!figure) return std::nullopt;
  if (type == wire_varint) return WireField{.number = *tag >> 3, .integer = *figure};
  if (*figure > rest.size()) return std::nullopt;
  const WireField field{.number = *tag >> 3, .bytes = rest.substr(0, *figure)};
  rest.remove_prefix(*figure);
  return field;
}

WireField wire_field(std::string_view message, std::uint64_t number) {
  WireField found;
  while (const std::optional<WireField> field = take_wire_field(message)) {
    if (field->number == number) found = *field;
  }
  return found;
}

std::string with_wire_tag(int number, std::string_view bytes) {
  return std::string{static_cast<char>(number << 3 | wire_bytes), static_cast<char>(bytes.size())}.append(bytes);
}

}  // namespace koord::net
