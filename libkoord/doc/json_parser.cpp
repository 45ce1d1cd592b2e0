#include "doc/json_parser.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <cstring>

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
      const Value root = build(document.get_value(), 1);
      if (document.current_location().error() != simdjson::OUT_OF_BOUNDS) {
        throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
      }
      return root;
    } catch (const simdjson::simdjson_error& error) {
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

  Value build(ondemand::value value, std::size_t depth) {
    const std::string_view token = value.raw_json_token();
    const std::uint32_t line = line_of(token.data());
    if (++values_ > limits::object_values) fail_limit("the number of values in one object", limits::object_values);
    switch (ondemand::json_type(value.type())) {
      case ondemand::json_type::object: return build_object(value.get_object(), line, depth);
      case ondemand::json_type::array: return build_array(value.get_array(), line, depth);
      case ondemand::json_type::string: return {Type::string, std::string_view(value.get_string()), line};
      case ondemand::json_type::boolean: return {Type::boolean, bool(value.get_bool()) ? "true" : "false", line};
      case ondemand::json_type::number:
        static_cast<void>(value.get_double().value());  // checks the syntax; the text is kept, as it is exact
        return {Type::number, without_trailing_space(token), line};
      case ondemand::json_type::null: break;
    }
    if (!value.is_null()) throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
    return {Type::null, std::string_view(), line};
  }

  Value build_array(ondemand::array array, std::uint32_t line, std::size_t depth) {
    if (depth > limits::nesting) fail_limit("nesting", limits::nesting);
    const std::size_t first = pending_.size();
    for (ondemand::value item : array) pending_.push_back(build(item, depth + 1));
    return close(Type::array, first, line);
  }

  Value build_object(ondemand::object object, std::uint32_t line, std::size_t depth) {
    if (depth > limits::nesting) fail_limit("nesting", limits::nesting);
    const std::size_t first = pending_.size();
    for (ondemand::field field : object) {
      const std::string_view key = field.unescaped_key();
      if (key == unwanted_key_ && !key.empty()) continue;
      pending_.push_back(build(field.value(), depth + 1));
      pending_.back().set_key(key);
    }
    pending_.resize(first + keep_last_of_each_key(std::span(pending_).subspan(first)));
    return close(Type::object, first, line);
  }

  Value close(Type type, std::size_t first, std::uint32_t line) {
    const Value container(type, arena_.copy(std::span<const Value>(pending_).subspan(first)), line);
    pending_.resize(first);
    return container;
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
