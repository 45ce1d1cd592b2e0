#include "doc/input.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/file_guard.hpp"
#include "doc/limits.hpp"

namespace koord::doc {
namespace {

/// Small enough to stay in the CPU's cache between reading and parsing.
constexpr std::size_t chunk_bytes = 256 << 10;

char* put_utf8(char* out, std::uint32_t point) {
  if (point < 0x80) {
    *out++ = static_cast<char>(point);
    return out;
  }
  const int trailing = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  *out++ = static_cast<char>(0xff80 >> trailing | point >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) *out++ = static_cast<char>(0x80 | (point >> (6 * i) & 0x3f));
  return out;
}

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

Input Input::of_text(std::string_view text, std::string name) { return {std::move(name), Descriptor(), text}; }

Input::Input(std::string name, Descriptor file, std::string_view text)
    : name_(std::move(name)), file_(std::move(file)), text_(text) {
  extend();
  detect_encoding();
}

void Input::detect_encoding() {
  const std::string_view start = window();
  if (start.starts_with("\x1f\x8b")) fail("this is a gzip file", 0, "unpack it: zcat FILE | koordctl ... -f -");
  if (start.starts_with(std::string_view("\xff\xfe\0\0", 4)) || start.starts_with(std::string_view("\0\0", 2))) {
    fail("this is UTF-32 or not text", 0, "save it as UTF-8");
  }
  if (start.starts_with("\xef\xbb\xbf")) return consume(3);
  if (start.size() < 2) return;
  const bool little_mark = start.starts_with("\xff\xfe"), big_mark = start.starts_with("\xfe\xff");
  if (!little_mark && !big_mark && start[0] != '\0' && start[1] != '\0') return;
  encoding_ = big_mark || start[0] == '\0' ? Encoding::utf16_big : Encoding::utf16_little;
  undecoded_ = start.substr(little_mark || big_mark ? 2 : 0);
  begin_ = end_ = 0;
  append_utf16();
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
  std::size_t got = 0;
  if (encoding_ == Encoding::utf8) {
    make_room(wanted);
    got = read_raw(buffer_.get() + end_, wanted);
    end_ += got;
  } else {
    const std::size_t waiting = undecoded_.size();
    undecoded_.resize(waiting + wanted);
    got = read_raw(undecoded_.data() + waiting, wanted);
    undecoded_.resize(waiting + got);
    if (got == 0 && waiting != 0) fail("the UTF-16 text ends in the middle of a character", 0);
    append_utf16();
  }
  std::memset(buffer_.get() + end_, 0, padding);
  return got != 0;
}

void Input::append_utf16() {
  make_room(undecoded_.size() * 3 / 2);
  const auto unit_at = [&](std::size_t at) -> std::uint32_t {
    const auto first = static_cast<unsigned char>(undecoded_[at]);
    const auto second = static_cast<unsigned char>(undecoded_[at + 1]);
    return encoding_ == Encoding::utf16_big ? first << 8 | second : second << 8 | first;
  };
  char* out = buffer_.get() + end_;
  std::size_t at = 0;
  for (; at + 2 <= undecoded_.size(); at += 2) {
    std::uint32_t point = unit_at(at);
    if ((point & 0xfc00) == 0xd800) {
      if (at + 4 > undecoded_.size()) break;
      at += 2;
      if ((unit_at(at) & 0xfc00) != 0xdc00) fail("the UTF-16 text has a broken surrogate pair", 0);
      point = 0x10000 + ((point & 0x3ff) << 10 | (unit_at(at) & 0x3ff));
    }
    out = put_utf8(out, point);
  }
  undecoded_.erase(0, at);
  end_ = out - buffer_.get();
}

void Input::consume(std::size_t bytes) {
  line_ += count_lines(window().substr(0, bytes));
  begin_ += bytes;
}

void Input::fail(std::string message, std::uint32_t line, std::string hint) const {
  throw Error::bad_input(std::move(message), {.file = name_, .line = line}, std::move(hint));
}

}  // namespace koord::doc
