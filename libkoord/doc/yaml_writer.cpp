#include <algorithm>
#include <utility>
#include <vector>

#include "doc/writer.hpp"
#include "doc/yaml_scalar.hpp"

namespace koord::doc {
namespace {

bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

/// Only words that every YAML reader takes for a string go without quotes.
bool can_be_plain(std::string_view text) {
  const auto ordinary = [](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || c == '-' || c == '_' || c == '.' || c == '/';
  };
  return !text.empty() && is_letter(text[0]) && std::all_of(text.begin(), text.end(), ordinary) &&
         resolve_plain_scalar(text).type == Type::string;
}

class YamlWriter final : public Writer {
 public:
  explicit YamlWriter(Output& out) : out_(out) {}

 private:
  struct Level {
    Type type;
    bool empty = true;
  };

  void open(Type type, bool /*flat*/) override {
    begin_value();
    levels_.push_back({type});
  }

  void close() override {
    const Level level = levels_.back();
    levels_.pop_back();
    if (!level.empty) return;
    begin_scalar();
    out_.write(level.type == Type::object ? "{}\n" : "[]\n");
  }

  void put_key(std::string_view name) override {
    begin_entry();
    // YAML allows a key of over 1024 characters only after a question mark. An escape takes six for one byte.
    const bool is_long = name.size() > 1024 / 6 && (name.size() > 1000 || !can_be_plain(name));
    if (is_long) out_.write("? ");
    write_text(name);
    if (is_long) out_.print("\n{:{}}", "", 2 * (levels_.size() - 1));
    out_.write(':');
    cursor_ = Cursor::after_key;
  }

  void put_string(std::string_view text) override {
    begin_value();
    begin_scalar();
    write_text(text);
    out_.write('\n');
  }

  void put_literal(std::string_view text) override {
    begin_value();
    begin_scalar();
    out_.write(text);
    out_.write('\n');
  }

  void begin_value() {
    if (levels_.empty()) {
      if (std::exchange(wrote_document_, true)) out_.write("---\n");
    } else if (levels_.back().type == Type::array) {
      begin_entry();
      out_.write("- ");
      cursor_ = Cursor::after_dash;
    }
  }

  void begin_entry() {
    levels_.back().empty = false;
    if (cursor_ == Cursor::after_key) out_.write('\n');
    if (cursor_ == Cursor::after_dash) return;
    for (std::size_t i = 1; i < levels_.size(); ++i) out_.write("  ");
  }

  void begin_scalar() {
    if (std::exchange(cursor_, Cursor::line_start) == Cursor::after_key) out_.write(' ');
  }

  void write_text(std::string_view text) {
    if (can_be_plain(text)) {
      out_.write(text);
    } else {
      write_quoted(out_, text);
    }
  }

  enum class Cursor { line_start, after_key, after_dash };

  Output& out_;
  Cursor cursor_ = Cursor::line_start;
  bool wrote_document_ = false;
  std::vector<Level> levels_;
};

}  // namespace

std::unique_ptr<Writer> yaml_writer(Output& out) { return std::make_unique<YamlWriter>(out); }

}  // namespace koord::doc
