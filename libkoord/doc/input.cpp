#include "doc/input.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <cstring>

#include "base/file_guard.hpp"
#include "doc/limits.hpp"
#include "doc/stray_text.hpp"

namespace koord::doc {
namespace {

/// Small enough to stay in the CPU's cache between reading and parsing.
constexpr std::size_t chunk_bytes = 256 << 10;

}  // namespace

std::uint32_t count_lines(std::string_view text) {
  // Counting in bytes, a block at a time, lets the compiler use whole vector registers.
  constexpr std::size_t block = 224;
  std::uint32_t lines = 0;
  for (; text.size() >= block; text.remove_prefix(block)) {
    std::uint8_t in_block = 0;
    for (std::size_t i = 0; i < block; ++i) in_block += text[i] == '\n';
    lines += in_block;
  }
  return lines + std::count(text.begin(), text.end(), '\n');
}

Input Input::open(const std::string& path) {
  file_guard::add_input(path);
  const bool standard = path == "-";
  Descriptor file(standard ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw Error::bad_input("cannot read: " + errno_text(errno), {.file = path});
  return {standard ? "<stdin>" : path, std::move(file), {}};
}

Input Input::of_text(std::string_view text, std::string name, std::uint32_t first_line) {
  Input input(std::move(name), Descriptor(), text);
  input.line_ = first_line;
  return input;
}

Input::Input(std::string name, Descriptor file, std::string_view text)
    : name_(std::move(name)), file_(std::move(file)), text_(text) {
  extend();
  if (const std::string hint = foreign_format_hint(window()); !hint.empty()) fail("is not JSON or YAML", 0, hint);
  if (window().starts_with("\xff\xfe") || window().starts_with("\xfe\xff")) decode_utf16();
  if (window().starts_with(byte_order_mark)) consume(byte_order_mark.size());
}

void Input::decode_utf16() {
  std::u16string units;
  const std::size_t high_byte = window().starts_with('\xff') ? 1 : 0;
  do {
    const std::string_view bytes = window().substr(0, window().size() / 2 * 2);
    for (std::size_t at = 0; at < bytes.size(); at += 2) {
      const auto high = static_cast<unsigned char>(bytes[at + high_byte]);
      const auto low = static_cast<unsigned char>(bytes[at + 1 - high_byte]);
      units.push_back(static_cast<char16_t>(high << 8 | low));
    }
    begin_ += bytes.size();
  } while (extend());
  if (!window().empty()) fail("is cut short in the middle of a character", 0);
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(decoded_));
  } catch (const utf8::exception&) {
    fail("is not valid UTF-16", 0, "save it as UTF-8");
  }
  text_ = {decoded_.data(), decoded_.size()};
  extend();
}

std::size_t Input::read_raw(char* into, std::size_t room) {
  if (!file_) {
    const std::size_t copied = text_.copy(into, room);
    text_.remove_prefix(copied);
    return copied;
  }
  std::size_t filled = 0;
  while (filled < room) {
    const ssize_t got = ::read(file_.get(), into + filled, room - filled);
    if (got > 0) {
      filled += got;
    } else if (got == 0) {
      file_ = Descriptor();  // A terminal would wait for more after Ctrl-D.
      break;
    } else if (errno != EINTR) {
      fail("cannot read: " + errno_text(errno), 0);
    }
  }
  return filled;
}

void Input::make_room(std::size_t bytes) {
  const std::string_view kept = window();
  if (!buffer_ || kept.size() + bytes > capacity_) {
    capacity_ = kept.size() + bytes + std::min(bytes, chunk_bytes / 4);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_ + padding);
    kept.copy(larger.get(), kept.size());
    buffer_ = std::move(larger);
  } else {
    std::memmove(buffer_.get(), kept.data(), kept.size());
  }
  begin_ = 0;
  end_ = kept.size();
}

bool Input::extend() {
  if (window().size() >= limits::object_bytes) {
    fail(fmt::format("one object is larger than the limit of {} MiB", limits::object_bytes >> 20), line_);
  }
  // Doubling keeps the rescans of one large object linear in all.
  std::size_t wanted = std::max(chunk_bytes, std::min(window().size(), limits::object_bytes - window().size()));
  if (!file_) wanted = std::min(wanted, text_.size());
  make_room(wanted);
  const std::size_t got = read_raw(buffer_.get() + end_, wanted);
  end_ += got;
  std::memset(buffer_.get() + end_, 0, padding);
  return got != 0;
}

void Input::consume(std::size_t bytes) {
  line_ += count_lines(window().substr(0, bytes));
  begin_ += bytes;
}

void Input::put_back(std::string_view lines) {
  make_room(lines.size());
  std::memmove(buffer_.get() + lines.size(), buffer_.get(), end_);
  lines.copy(buffer_.get(), lines.size());
  end_ += lines.size();
  std::memset(buffer_.get() + end_, 0, padding);
  line_ -= count_lines(lines);
}

void Input::fail(std::string message, std::uint32_t line, std::string hint) const {
  throw Error::bad_input(std::move(message), {.file = name_, .line = line}, std::move(hint));
}

}  // namespace koord::doc
