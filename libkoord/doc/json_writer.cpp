#include <utility>
#include <vector>

#include "doc/writer.hpp"

namespace koord::doc {
namespace {

class JsonWriter final : public Writer {
 public:
  JsonWriter(Output& out, bool compact) : out_(out), compact_(compact) {}

 private:
  struct Level {
    char closer;
    bool flat;
    bool empty = true;
  };

  void open(Type type, bool flat) override {
    begin_entry();
    out_.write(type == Type::object ? '{' : '[');
    levels_.push_back(
        {type == Type::object ? '}' : ']', flat || compact_ || (!levels_.empty() && levels_.back().flat)});
  }

  void close() override {
    const Level level = levels_.back();
    levels_.pop_back();
    if (!level.flat && !level.empty) new_line();
    out_.write(level.closer);
    end_value();
  }

  void put_key(std::string_view name) override {
    begin_entry();
    write_quoted(out_, name);
    out_.write(compact_ ? ":" : ": ");
    after_key_ = true;
  }

  void put_string(std::string_view text) override {
    begin_entry();
    write_quoted(out_, text);
    end_value();
  }

  void put_literal(std::string_view text) override {
    begin_entry();
    out_.write(text);
    end_value();
  }

  void begin_entry() {
    if (std::exchange(after_key_, false) || levels_.empty()) return;
    Level& level = levels_.back();
    if (!std::exchange(level.empty, false)) out_.write(level.flat && !compact_ ? ", " : ",");
    if (!level.flat) new_line();
  }

  void end_value() {
    if (levels_.empty() && !compact_) out_.write('\n');
  }

  void new_line() {
    out_.write('\n');
    for (std::size_t i = 0; i < levels_.size(); ++i) out_.write("  ");
  }

  Output& out_;
  bool compact_;
  bool after_key_ = false;
  std::vector<Level> levels_;
};

}  // namespace

std::unique_ptr<Writer> json_writer(Output& out) { return std::make_unique<JsonWriter>(out, false); }

std::unique_ptr<Writer> compact_json_writer(Output& out) { return std::make_unique<JsonWriter>(out, true); }

}  // namespace koord::doc
