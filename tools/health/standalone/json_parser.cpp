// doc::JsonParser on nlohmann's headers. It is ten times slower than the library's, and needs no shared object.

#include "doc/json_parser.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "doc/input.hpp"
#include "doc/json_syntax.hpp"
#include "doc/limits.hpp"

namespace koord::doc {
namespace {

/// Moves a pointer that the builder can see, as nlohmann's events carry no position.
struct SharedCursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  reference operator*() const { return **at; }
  SharedCursor& operator++() { return ++*at, *this; }
  bool operator==(const SharedCursor& other) const { return *at == *other.at; }

  const char** at;
};

}  // namespace

class JsonParser::Builder {
 public:
  explicit Builder(std::string file) : file_(std::move(file)) {}

  Value parse(std::string_view text, std::uint32_t first_line) {
    arena_.clear();
    pending_.clear();
    open_.clear();
    key_ = {};
    values_ = 0;
    line_ = first_line;
    at_ = counted_to_ = text.data();
    const char* end = text.data() + text.size();
    if (!nlohmann::json::sax_parse(SharedCursor{&at_}, SharedCursor{&end}, this) || at_ != end) {
      throw json_syntax_error(text, {.file = file_, .line = first_line}, "not one value");
    }
    return pending_.front();
  }

  // nlohmann's events.
  bool null() { return add(Type::null, ""); }
  bool boolean(bool truth) { return add(Type::boolean, truth ? "true" : "false"); }
  bool number_integer(std::int64_t number) { return add(Type::number, std::to_string(number)); }
  bool number_unsigned(std::uint64_t number) { return add(Type::number, std::to_string(number)); }
  bool number_float(double /*number*/, const std::string& text) { return add(Type::number, text); }
  bool string(const std::string& text) { return add(Type::string, text); }
  bool key(const std::string& name) { return key_ = arena_.copy(name), true; }
  bool start_object(std::size_t /*size*/) { return open(Type::object); }
  bool start_array(std::size_t /*size*/) { return open(Type::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const std::exception& /*error*/) {
    return false;
  }

 private:
  void check_limit(std::string_view what, std::size_t count, std::size_t limit) const {
    if (count <= limit) return;
    throw Error::bad_input(fmt::format("{} exceeds the limit of {}", what, limit), {.file = file_, .line = line_});
  }

  bool add(Type type, std::string_view text) {
    // The end of a number is seen only in the character after it, which may end the line.
    line_ += count_lines({counted_to_, at_ - 1});
    counted_to_ = at_ - 1;
    check_limit("the number of values in one object", ++values_, limits::object_values);
    pending_.emplace_back(type, arena_.copy(text), line_).set_key(std::exchange(key_, {}));
    return true;
  }

  bool open(Type type) {
    add(type, "");
    open_.push_back(pending_.size());
    check_limit("nesting", open_.size(), limits::nesting);
    return true;
  }

  bool close() {
    const std::size_t first = open_.back();
    open_.pop_back();
    const Value start = pending_[first - 1];
    std::span<Value> children = std::span(pending_).subspan(first);
    if (start.type() == Type::object) children = children.first(keep_last_of_each_key(children));
    pending_[first - 1] = Value(start.type(), arena_.copy(std::span<const Value>(children)), start.line());
    pending_[first - 1].set_key(start.key());
    pending_.resize(first);
    return true;
  }

  std::string file_;
  Arena arena_;
  std::vector<Value> pending_;     // each container that is still open, followed by its children
  std::vector<std::size_t> open_;  // where those children start
  std::string_view key_;
  std::size_t values_ = 0;
  const char* at_ = nullptr;
  const char* counted_to_ = nullptr;
  std::uint32_t line_ = 0;
};

JsonParser::JsonParser(std::string file, std::string_view /*unwanted_key*/)
    : builder_(std::make_unique<Builder>(std::move(file))) {}

JsonParser::~JsonParser() = default;

Value JsonParser::parse(std::string_view text, std::uint32_t first_line) { return builder_->parse(text, first_line); }

}  // namespace koord::doc
