// A value's bytes are a number and what follows from it. An odd number is 1 + 2 * the position of a shared part, which
// holds the value's bytes. An even one is 2 * its Type. After that come its key, and then a container's count and
// children, or a scalar's text and, for a number, its spelling. A text is its length and its bytes.
#include "doc/packer.hpp"

#include <utility>

#include "base/hash.hpp"

namespace koord::doc {
namespace {

/// Seven bits to a byte, lowest first. The top bit says that more follow.
void put_number(std::string& bytes, std::size_t number) {
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  bytes += static_cast<char>(number);
}

std::size_t take_number(std::string_view& bytes) {
  std::size_t number = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    number |= std::size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
}

void put_sized_text(std::string& bytes, std::string_view text) {
  put_number(bytes, text.size());
  bytes += text;
}

std::string_view take_sized_text(std::string_view& bytes) {
  const std::size_t size = take_number(bytes);
  const std::string_view text = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return text;
}

struct Unpacker {
  const PackedTree& tree;
  Arena& arena;
  /// The children of every container that is still open.
  std::vector<Value> pending;

  Value take_value(std::string_view& bytes) {
    const std::size_t tag = take_number(bytes);
    if (tag % 2 == 1) {
      std::string_view part = tree.shared->parts[tag / 2];
      return take_value(part);
    }
    const auto type = static_cast<Type>(tag / 2);
    const std::string_view key = take_sized_text(bytes);
    Value value = type == Type::array || type == Type::object ? take_container(type, bytes) : take_scalar(type, bytes);
    value.set_key(key);
    return value;
  }

  Value take_container(Type type, std::string_view& bytes) {
    const std::size_t first = pending.size();
    for (std::size_t left = take_number(bytes); left > 0; --left) pending.push_back(take_value(bytes));
    const Value container(type, arena.copy(std::span<const Value>(pending).subspan(first)), tree.line);
    pending.resize(first);
    return container;
  }

  Value take_scalar(Type type, std::string_view& bytes) {
    const std::string_view text = take_sized_text(bytes);
    const std::string_view spelling = type == Type::number ? take_sized_text(bytes) : text;
    return spelling == text ? Value(type, text, tree.line) : Value::respelled_number(text, spelling, tree.line, arena);
  }
};

}  // namespace

Value PackedTree::unpack(Arena& arena) const {
  std::string_view rest = bytes;
  return Unpacker{*this, arena}.take_value(rest);
}

Document Packer::pack(const Field& field) {
  constexpr std::size_t parts_remembered = 1 << 17;
  met_.resize(parts_remembered);
  bytes_.clear();
  add(field.value());
  Origin origin;
  if (field.origin() != nullptr) origin.file = share(field.origin()->file);
  if (field.origin() != nullptr && field.origin()->root == &field.value()) origin.kind = share(field.origin()->kind);
  return {PackedTree{shared_, bytes_, field.value().line()}, origin};
}

void Packer::add(const Value& value) {
  const std::size_t start = bytes_.size();
  put_number(bytes_, 2 * static_cast<std::size_t>(value.type()));
  put_sized_text(bytes_, value.key());
  if (value.is_container()) {
    put_number(bytes_, value.children().size());
    for (const Value& child : value.children()) add(child);
  } else {
    put_sized_text(bytes_, value.text());
    if (value.type() == Type::number) put_sized_text(bytes_, value.spelling());
  }

  const std::string_view part = std::string_view(bytes_).substr(start);
  const std::uint64_t hash = Hash().add(part).value();
  std::optional<std::uint32_t> position = find_part(part, hash);
  if (!position && std::exchange(met_[hash % met_.size()], hash) == hash) position = add_part(part, hash);
  if (!position) return;
  bytes_.resize(start);
  put_number(bytes_, 1 + 2 * std::size_t{*position});
}

std::optional<std::uint32_t> Packer::find_part(std::string_view part, std::uint64_t hash) const {
  return index_.find(hash, [&](std::uint32_t known) { return shared_->parts[known] == part; });
}

std::uint32_t Packer::add_part(std::string_view part, std::uint64_t hash) {
  const std::uint32_t position = shared_->parts.size();
  index_.add(hash, position);
  shared_->parts.push_back(shared_->arena.copy(part));
  return position;
}

std::string_view Packer::share(std::string_view text) {
  const std::uint64_t hash = Hash().add(text).value();
  const std::optional<std::uint32_t> position = find_part(text, hash);
  return shared_->parts[position ? *position : add_part(text, hash)];
}

}  // namespace koord::doc
