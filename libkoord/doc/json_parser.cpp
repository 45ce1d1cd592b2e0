#include "doc/json_parser.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <cstring>
#include <optional>

#include "doc/input.hpp"
#include "doc/json_syntax.hpp"
#include "doc/limits.hpp"

namespace koord::doc {
namespace {

namespace ondemand = simdjson::ondemand;
static_assert(Input::padding >= simdjson::SIMDJSON_PADDING);

std::string_view without_trailing_space(std::string_view token) {
  return token.substr(0, token.find_last_not_of(" \t\r\n") + 1);
}

/// The string whose text starts here, unless it has an escape. Most have none, and need no copy. simdjson has already
/// made sure that it ends.
std::optional<std::string_view> unescaped_at(const char* start) {
  const std::size_t length = std::strcspn(start, "\"\\");
  if (start[length] != '"') return std::nullopt;
  return std::string_view(start, length);
}

}  // namespace

class JsonParser::Builder {
 public:
  Builder(std::string file, std::string_view unwanted_key) : file_(std::move(file)), unwanted_key_(unwanted_key) {}

  Value parse(std::string_view text, std::uint32_t first_line) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    if (first != std::string_view::npos && text[first] != '{' && text[first] != '[') {
      return parse_scalar(text, first_line);
    }
    arena_.clear();
    pending_.clear();
    values_ = 0;
    end_ = text.data() + text.size();
    line_ = first_line;
    line_end_ = find_line_end(text.data());
    try {
      ondemand::document document = parser_.iterate(text.data(), text.size(), text.size() + Input::padding);
      add(document.get_value(), 1);
      if (document.current_location().error() != simdjson::OUT_OF_BOUNDS) {
        throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
      }
      return pending_.back();
    } catch (const simdjson::simdjson_error& error) {
      if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
      throw json_syntax_error(text, {.file = file_, .line = first_line}, error.what());
    }
  }

 private:
  /// simdjson has another interface for a lone scalar; inside an array it is an ordinary value.
  Value parse_scalar(std::string_view text, std::uint32_t line) {
    wrapped_ = fmt::format("[{}]{:{}}", text, "", Input::padding);
    const Value array = parse({wrapped_.data(), text.size() + 2}, line);
    if (array.children().size() != 1) throw json_syntax_error(text, {.file = file_, .line = line}, "not one value");
    return array.children()[0];
  }

  const char* find_line_end(const char* from) const {
    const void* found = std::memchr(from, '\n', end_ - from);
    return found == nullptr ? end_ : static_cast<const char*>(found);
  }

  std::uint32_t line_of(const char* token) {
    for (; line_end_ < token; ++line_) line_end_ = find_line_end(line_end_ + 1);
    return line_;
  }

  [[noreturn]] void fail_limit(std::string_view what, std::size_t limit) const {
    throw Error::bad_input(fmt::format("{} exceeds the limit of {}", what, limit), {.file = file_, .line = line_});
  }

  /// Adds the value to `pending_`. It is made in place, as copying one that was just written stalls the processor.
  [[gnu::always_inline]] void add(ondemand::value value, std::size_t depth) {
    const std::string_view token = value.raw_json_token();
    const std::uint32_t line = line_of(token.data());
    if (++values_ > limits::object_values) fail_limit("the number of values in one object", limits::object_values);
    if (token.starts_with('"')) {
      const std::optional<std::string_view> plain = unescaped_at(token.data() + 1);
      if (plain) static_cast<void>(value.get_raw_json_string().value());  // steps past it
      pending_.emplace_back(Type::string, plain ? *plain : std::string_view(value.get_string()), line);
    } else {
      add_other(value, token, line, depth);
    }
  }

  void add_other(ondemand::value& value, std::string_view token, std::uint32_t line, std::size_t depth) {
    switch (ondemand::json_type(value.type())) {
      case ondemand::json_type::object: add_object(value.get_object(), line, depth); break;
      case ondemand::json_type::array: add_array(value.get_array(), line, depth); break;
      case ondemand::json_type::boolean:
        pending_.emplace_back(Type::boolean, bool(value.get_bool()) ? "true" : "false", line);
        break;
      case ondemand::json_type::number:
        static_cast<void>(value.get_double().value());  // checks the syntax; the text is kept, as it is exact
        pending_.emplace_back(Type::number, without_trailing_space(token), line);
        break;
      default:
        if (!value.is_null()) throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
        pending_.emplace_back(Type::null, std::string_view(), line);
    }
  }

  void add_array(ondemand::array array, std::uint32_t line, std::size_t depth) {
    if (depth > limits::nesting) fail_limit("nesting", limits::nesting);
    const std::size_t first = pending_.size();
    for (ondemand::value item : array) add(item, depth + 1);
    close(Type::array, first, pending_.size() - first, line);
  }

  void add_object(ondemand::object object, std::uint32_t line, std::size_t depth) {
    if (depth > limits::nesting) fail_limit("nesting", limits::nesting);
    const std::size_t first = pending_.size();
    for (ondemand::field field : object) {
      const std::optional<std::string_view> plain = unescaped_at(field.key().raw());
      const std::string_view key = plain ? *plain : std::string_view(field.unescaped_key());
      if (key == unwanted_key_ && !key.empty()) continue;
      add(field.value(), depth + 1);
      pending_.back().set_key(key);
    }
    close(Type::object, first, keep_last_of_each_key(std::span(pending_).subspan(first)), line);
  }

  void close(Type type, std::size_t first, std::size_t count, std::uint32_t line) {
    const std::span<const Value> children = arena_.copy(std::span<const Value>(pending_).subspan(first, count));
    pending_.erase(pending_.begin() + static_cast<std::ptrdiff_t>(first), pending_.end());
    pending_.emplace_back(type, children, line);
  }

  std::string file_;
  std::string_view unwanted_key_;
  ondemand::parser parser_;
  Arena arena_;
  std::vector<Value> pending_;  // the children of every container that is still open
  std::string wrapped_;
  std::size_t values_ = 0;
  const char* end_ = nullptr;
  const char* line_end_ = nullptr;
  std::uint32_t line_ = 0;
};

JsonParser::JsonParser(std::string file, std::string_view unwanted_key)
    : builder_(std::make_unique<Builder>(std::move(file), unwanted_key)) {}

JsonParser::~JsonParser() = default;

Value JsonParser::parse(std::string_view text, std::uint32_t first_line) { return builder_->parse(text, first_line); }

}  // namespace koord::doc
