#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/system.hpp"

namespace koord::doc {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

/// Lines that were taken out of the middle of an input.
struct MissingLines {
  /// How many lines come before them.
  std::uint32_t after = 0;
  std::uint32_t count = 0;
};

/// A sliding window over a file, a pipe or a text, as UTF-8 without a byte-order mark.
class Input {
 public:
  /// Bytes past the window that may be read (not used), as simdjson needs.
  static constexpr std::size_t padding = 64;

  /// "-" is standard input.
  static Input open(const std::string& path);
  /// `text` must outlive the Input.
  static Input of_text(std::string_view text, std::string name, std::uint32_t first_line = 1);

  const std::string& name() const { return name_; }
  std::string_view window() const { return {buffer_.get() + begin_, end_ - begin_}; }
  /// The line on which the window starts.
  std::uint32_t line() const { return line_; }

  /// Makes the window longer, which may move it. False at the end of the input.
  bool extend();
  void consume(std::size_t bytes);
  /// Puts whole lines before the window, which then starts so many lines earlier.
  void put_back(std::string_view lines);

  [[noreturn]] void fail(std::string message, std::uint32_t line, std::string hint = {}) const;

 private:
  Input(std::string name, Descriptor file, std::string_view text);
  std::size_t read_raw(char* into, std::size_t room);
  void decode_utf16();
  void make_room(std::size_t bytes);

  std::string name_;
  Descriptor file_;
  std::string_view text_;
  std::vector<char> decoded_;  // what `text_` points into, for UTF-16
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint32_t line_ = 1;
};

std::uint32_t count_lines(std::string_view text);

}  // namespace koord::doc
