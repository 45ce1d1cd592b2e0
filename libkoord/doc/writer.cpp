#include "doc/writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace koord::doc {
namespace {

template <typename Number>
std::string_view spell(Number number, std::span<char> room) {
  return {room.data(), std::to_chars(room.data(), room.data() + room.size(), number).ptr};
}

/// Those that stand for themselves between double quotes.
constexpr auto plain_bytes = [] {
  std::array<bool, 256> is_plain{};
  for (int byte = ' '; byte < 0x7f; ++byte) is_plain[byte] = byte != '"' && byte != '\\';
  return is_plain;
}();

/// The code point of a character that YAML would take for a line break or refuse, or else 0.
std::uint32_t unsafe_in_yaml(std::string_view character) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(character[i]); };
  if (character.size() == 2) return byte(0) == 0xc2 && byte(1) < 0xa0 ? byte(1) : 0;
  if (character.size() != 3) return 0;
  const std::uint32_t point = (byte(0) & 0xf) << 12 | (byte(1) & 0x3f) << 6 | (byte(2) & 0x3f);
  return point == 0x2028 || point == 0x2029 || point == 0xfeff || point >= 0xfffe ? point : 0;
}

}  // namespace

Writer& Writer::signed_value(std::int64_t number) {
  char room[24];
  put_literal(spell(number, room));
  return *this;
}

Writer& Writer::unsigned_value(std::uint64_t number) {
  char room[24];
  put_literal(spell(number, room));
  return *this;
}

Writer& Writer::value(double number) {
  if (!std::isfinite(number)) return null();
  put_literal(fmt::format("{}", number));
  return *this;
}

Writer& Writer::value(const Value& tree) {
  if (tree.type() == Type::null) return null();
  if (tree.type() == Type::string) return value(tree.text());
  if (!tree.is_container()) {
    put_literal(tree.text());
    return *this;
  }
  open(tree.type(), false);
  for (const Value& child : tree.children()) {
    if (tree.type() == Type::object) key(child.key());
    value(child);
  }
  return end();
}

Writer& Writer::patched(const Value& base, const Value& patch) {
  if (patch.type() != Type::object) return value(patch);
  begin_object();
  for (const Value& old : base.type() == Type::object ? base.children() : std::span<const Value>()) {
    const Value* change = patch.find(old.key());
    if (change == nullptr) {
      member(old.key(), old);
    } else if (change->type() != Type::null) {
      key(old.key()).patched(old, *change);
    }
  }
  for (const Value& added : patch.children()) {
    if (added.type() != Type::null && base.find(added.key()) == nullptr) key(added.key()).patched(Value(), added);
  }
  return end();
}

void write_quoted(Output& out, std::string_view text) {
  out.write('"');
  while (true) {
    const auto is_plain = [](unsigned char byte) { return plain_bytes[byte]; };
    const std::size_t plain = std::find_if_not(text.begin(), text.end(), is_plain) - text.begin();
    out.write(text.substr(0, plain));
    text.remove_prefix(plain);
    if (text.empty()) break;

    const std::size_t length = utf8_length(text);
    if (length == 0) {
      out.write("\\ufffd");
    } else if (text[0] == '"' || text[0] == '\\' || text[0] == '\n') {
      out.write('\\');
      out.write(text[0] == '\n' ? 'n' : text[0]);
    } else if (const std::uint32_t point = unsafe_in_yaml(text.substr(0, length)); point != 0 || length == 1) {
      out.print("\\u{:04x}", length == 1 ? text[0] : point);
    } else {
      out.write(text.substr(0, length));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  out.write('"');
}

}  // namespace koord::doc
