#include "doc/yaml_events.hpp"

#include <fmt/core.h>

#include <new>

#include "base/text.hpp"
#include "doc/container_logs.hpp"
#include "doc/limits.hpp"
#include "doc/stray_text.hpp"

namespace koord::doc {
namespace {

/// Inside brackets, libyaml refuses a plain scalar whose colon comes before one of these, as in [--listen=:, -v]. So
/// such a colon is followed by a mark, which scalar_text() takes out again. The mark is one of Unicode's noncharacters.
constexpr std::string_view flow_indicators = ",?[]{}";
constexpr std::string_view marked_colon = ":\xef\xb7\x90";

/// After one of these, a colon separates a key from its value, as in {"a":[1]}.
constexpr std::string_view ends_of_keys = "\"' \t\r\n,[]{}";

bool needs_mark(char before, std::string_view from_colon) {
  if (from_colon.starts_with(marked_colon)) return true;
  return from_colon.size() > 1 && flow_indicators.find(from_colon[1]) != std::string_view::npos &&
         ends_of_keys.find(before) == std::string_view::npos;
}

constexpr std::size_t mending_block = 64;

/// Whether anything that starts in the block at `text` may have to be mended. It looks one byte past the block, and has
/// no branch, so that the compiler uses vector registers.
bool may_need_mending(const char* text) {
  unsigned char found = 0;
  for (std::size_t at = 0; at < mending_block; ++at) {
    const char letter = text[at], next = text[at + 1];
    found |= (letter == ':') & (next != ' ') & (next != '\n');
    found |= letter == byte_order_mark[0];
    found |= letter == start_of_log[0];
  }
  return found != 0;
}

}  // namespace

YamlEvents::YamlEvents(Input& input, MissingLines missing)
    : input_(input), first_line_(input.line()), missing_(missing) {
  if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
  yaml_parser_set_input(&parser_, feed, this);
  yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
}

YamlEvents::~YamlEvents() {
  yaml_event_delete(&event_);
  yaml_parser_delete(&parser_);
}

yaml_event_type_t YamlEvents::next() {
  yaml_event_delete(&event_);
  bytes_for_event_ = 0;
  if (yaml_parser_parse(&parser_, &event_) == 0) fail();
  return event_.type;
}

std::string_view YamlEvents::scalar_text() {
  const std::string_view text(reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length);
  if (!has_marked_colons_ || text.find(marked_colon) == std::string_view::npos) return text;
  unmarked_ = join(split(text, marked_colon), ":");
  return unmarked_;
}

int YamlEvents::feed(void* self, unsigned char* into, std::size_t room, std::size_t* filled) {
  auto& events = *static_cast<YamlEvents*>(self);
  try {
    events.take_piece(room);
  } catch (...) {  // An exception must not unwind through libyaml.
    events.read_fault_ = std::current_exception();
    return 0;
  }
  *filled = events.piece_.copy(reinterpret_cast<char*>(into), room);
  return 1;
}

void YamlEvents::take_piece(std::size_t room) {
  if (bytes_for_event_ > limits::object_bytes) {
    input_.fail(fmt::format("one value is larger than the limit of {} MiB", limits::object_bytes >> 20), line());
  }
  if (input_.window().size() < room) input_.extend();
  piece_offset_ += piece_.size();
  piece_line_ = input_.line();
  earlier_piece_.swap(piece_);
  piece_.clear();

  if (last_byte_ == '\n' && input_.window().starts_with(start_of_log)) {
    skip_container_log(input_);
    skipped_lines_ += input_.line() - piece_line_;
  }
  // libyaml counts lines for itself.
  if (skipped_lines_ > 0) {
    piece_.assign(std::min(skipped_lines_, room), '\n');
    skipped_lines_ -= piece_.size();
    return;
  }

  // Marks can make a piece four times as long. What is looked ahead at stays in the window.
  const std::string_view text = input_.window();
  std::size_t end = std::min(text.size(), room / marked_colon.size());
  std::size_t copied = 0;
  for (std::size_t at = 0; at < end; ++at) {
    while (at % mending_block == 0 && at + mending_block < end && !may_need_mending(&text[at])) at += mending_block;
    if (text[at] != ':' && text[at] != byte_order_mark[0] && text[at] != start_of_log[0]) continue;
    const char before = at == 0 ? last_byte_ : text[at - 1];
    if (text[at] == ':' && needs_mark(before, text.substr(at))) {
      piece_.append(text.substr(copied, at - copied)).append(marked_colon);
      copied = at + 1;
      has_marked_colons_ = true;
    } else if (before == '\n' && text.substr(at).starts_with(byte_order_mark)) {
      // Files that were joined keep their marks.
      piece_.append(text.substr(copied, at - copied));
      copied = at + byte_order_mark.size();
    } else if (before == '\n' && text.substr(at).starts_with(start_of_log)) {
      end = at;
    }
  }
  if (copied < end) piece_.append(text.substr(copied, end - copied));
  if (!piece_.empty()) last_byte_ = piece_.back();
  bytes_for_event_ += piece_.size();
  input_.consume(std::max(copied, end));
}

std::string YamlEvents::hint_on(std::uint32_t line) const {
  const std::string text = earlier_piece_ + piece_;
  const std::vector<std::string_view> lines = split(text, "\n");
  const std::uint32_t first = piece_line_ - count_lines(earlier_piece_);
  if (line < first || line - first >= lines.size()) return "";
  const std::string hint = stray_text_hint(lines[line - first]);
  return hint.empty() ? "" : fmt::format("line {}: {}", line, hint);
}

std::string YamlEvents::hint_near(std::uint32_t line) const {
  // libyaml reads on past a slip, and stumbles a little later.
  constexpr std::uint32_t lines_back = 3;
  for (std::uint32_t back = 0; back <= lines_back && back < line; ++back) {
    if (std::string hint = hint_on(line - back); !hint.empty()) return hint;
  }
  return "";
}

void YamlEvents::fail_to_decode() const {
  const std::size_t offset = parser_.problem_offset - std::min(parser_.problem_offset, piece_offset_);
  const std::uint32_t line = piece_line_ + count_lines(std::string_view(piece_).substr(0, offset));
  constexpr int escape = 0x1b;
  if (parser_.problem_value == escape) {
    input_.fail("has a terminal's escape codes", line, "save it again with colour turned off");
  }
  if (parser_.problem_value == 0) input_.fail("has NUL bytes", line, "it is binary, or was not written to its end");
  if (parser_.eof != 0) input_.fail("is cut short in the middle of a character", line);
  input_.fail(fmt::format("not UTF-8 text: {}", parser_.problem), line, "save it as UTF-8");
}

void YamlEvents::fail() const {
  if (read_fault_) std::rethrow_exception(read_fault_);
  if (parser_.error == YAML_MEMORY_ERROR || parser_.problem == nullptr) throw std::bad_alloc();
  if (parser_.error == YAML_READER_ERROR) fail_to_decode();
  const std::uint32_t line = line_at(parser_.problem_mark);
  std::string message = fmt::format("not valid YAML: {}", parser_.problem);
  std::string hint = hint_near(line);
  if (parser_.context != nullptr) {
    const std::uint32_t context_line = line_at(parser_.context_mark);
    message += fmt::format(", {} on line {}", parser_.context, context_line);
    if (hint.empty()) hint = hint_on(context_line);
  }
  const bool is_at_the_end =
      parser_.eof != 0 && parser_.problem_mark.index >= parser_.mark.index && *parser_.buffer.pointer == '\0';
  if (hint.empty() && is_at_the_end) hint = "is the file cut short?";
  input_.fail(message, line, hint);
}

}  // namespace koord::doc
