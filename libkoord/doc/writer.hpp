#pragma once

#include <concepts>
#include <memory>
#include <string_view>

#include "base/output.hpp"
#include "doc/value.hpp"

namespace koord::doc {

/// Streams a tree out: `out.begin_object().member("name", name).key("pods").begin_array() ... .end().end()`.
/// Any bytes are safe in a string: those that are not UTF-8 become U+FFFD.
class Writer {
 public:
  virtual ~Writer() = default;

  /// A `flat` container goes on one line in indented JSON.
  Writer& begin_object(bool flat = false) {
    open(Type::object, flat);
    return *this;
  }
  Writer& begin_array(bool flat = false) {
    open(Type::array, flat);
    return *this;
  }
  Writer& end() {
    close();
    return *this;
  }
  Writer& key(std::string_view name) {
    put_key(name);
    return *this;
  }

  Writer& null() {
    put_literal("null");
    return *this;
  }
  Writer& value(std::string_view text) {
    put_string(text);
    return *this;
  }
  Writer& value(std::same_as<bool> auto truth) {
    put_literal(truth ? "true" : "false");
    return *this;
  }
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  Writer& value(Integer number) {
    return std::is_signed_v<Integer> ? signed_value(number) : unsigned_value(number);
  }
  /// Null if not finite.
  Writer& value(double number);
  Writer& value(const Value& tree);
  /// `base` as an RFC 7386 merge patch changes it.
  Writer& patched(const Value& base, const Value& patch);

  template <typename T>
  Writer& member(std::string_view name, const T& content) {
    return key(name).value(content);
  }

  template <typename Range>
  Writer& array_member(std::string_view name, const Range& items) {
    key(name).begin_array(true);
    for (const auto& item : items) value(item);
    return end();
  }

 protected:
  /// Starts an object or an array, where a value is due.
  virtual void open(Type type, bool flat) = 0;
  /// Ends the innermost one that is open.
  virtual void close() = 0;
  /// Starts a member of the open object. One value follows.
  virtual void put_key(std::string_view name) = 0;
  /// Writes any bytes as a string, quoted as the format needs.
  virtual void put_string(std::string_view text) = 0;
  /// Writes a number, true, false or null, which is given in JSON's spelling.
  virtual void put_literal(std::string_view text) = 0;

 private:
  Writer& signed_value(std::int64_t number);
  Writer& unsigned_value(std::uint64_t number);
};

/// Indented, with a newline after each top-level value.
std::unique_ptr<Writer> json_writer(Output& out);
/// No spaces and no newline.
std::unique_ptr<Writer> compact_json_writer(Output& out);
/// Top-level values are separated by `---`.
std::unique_ptr<Writer> yaml_writer(Output& out);

/// Writes `text` in double quotes, escaped so that JSON and YAML both read it back.
void write_quoted(Output& out, std::string_view text);

/// The compact JSON that `write(Writer&)` produces.
template <typename Write>
std::string json_text(Write write) {
  Output out = Output::to_memory();
  write(*compact_json_writer(out));
  return out.take();
}

/// The first member of every JSON result.
constexpr std::string_view api_version = "koordctl/v1";

}  // namespace koord::doc
