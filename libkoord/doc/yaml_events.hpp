#pragma once

#include <yaml.h>

#include <exception>
#include <string>

#include "doc/input.hpp"

namespace koord::doc {

/// libyaml's events, one at a time. Where libyaml refuses what kubectl's YAML library reads, the text is mended on its
/// way in. A fault is a bad-input Error.
class YamlEvents {
 public:
  /// `missing` are the lines that the input has lost since it was opened.
  YamlEvents(Input& input, MissingLines missing);
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;
  ~YamlEvents();

  yaml_event_type_t next();
  const yaml_event_t& current() const { return event_; }
  std::uint32_t line() const { return line_at(event_.start_mark); }
  /// The text of the current event, which is a scalar. It lasts until the next event.
  std::string_view scalar_text();

  /// What is amiss on this line or just before it, if it is among the text that was read last.
  std::string hint_near(std::uint32_t line) const;

 private:
  static int feed(void* self, unsigned char* into, std::size_t room, std::size_t* filled);
  std::uint32_t line_at(const yaml_mark_t& mark) const {
    return first_line_ + mark.line - (mark.line < missing_.after ? missing_.count : 0);
  }
  void take_piece(std::size_t room);
  std::string hint_on(std::uint32_t line) const;
  [[noreturn]] void fail() const;
  [[noreturn]] void fail_to_decode() const;

  Input& input_;
  std::uint32_t first_line_;
  MissingLines missing_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::exception_ptr read_fault_;
  std::size_t bytes_for_event_ = 0;

  /// The last piece given to libyaml, which reports a bad byte by its offset alone.
  std::string piece_;
  std::size_t piece_offset_ = 0;
  std::uint32_t piece_line_ = 0;
  /// libyaml looks ahead, so a fault can lie in the piece before.
  std::string earlier_piece_;
  char last_byte_ = '\n';
  /// The lines of a container's log that libyaml has yet to get, as empty ones.
  std::size_t skipped_lines_ = 0;
  bool has_marked_colons_ = false;
  std::string unmarked_;
};

}  // namespace koord::doc
