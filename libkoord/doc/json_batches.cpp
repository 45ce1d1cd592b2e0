#include "doc/json_batches.hpp"

#include "doc/batches.hpp"
#include "doc/json_parser.hpp"
#include "doc/json_scanner.hpp"

namespace koord::doc {
namespace {

/// The length of the item that `text` starts with, up to the start of the next one; 0 if there is no next one here.
std::size_t stride_of(std::string_view text) {
  if (!text.starts_with('{')) return 0;
  const std::size_t comma = text.find_first_not_of(json_whitespace, json_value_length(text));
  if (comma == std::string_view::npos || text[comma] != ',') return 0;
  const std::size_t next = text.find_first_not_of(json_whitespace, comma + 1);
  return next != std::string_view::npos ? next : 0;
}

class JsonBatch : public Batch {
 public:
  JsonBatch(const std::string& file, const Sink& sink)
      : file_(file), sink_(sink), parser_(file, sink.unwanted_key), items_(file, sink) {}

  bool fill(Input& input) override {
    std::size_t length = 0;
    while (length < usual_bytes) {
      const std::string_view rest = input.window().substr(length);
      const std::size_t stride = stride_of(rest);
      // An item that is cut short is the only reason to read on.
      if (stride == 0 && (!ends_too_soon(rest) || rest.size() > largest_item || !input.extend())) return false;
      length += stride;
    }
    const std::string_view items = input.window().substr(0, length);
    text_.assign(1, '[').append(items.substr(0, items.rfind(','))).append(1, ']').append(Input::padding, ' ');
    line_ = input.line();
    input.consume(length);
    return true;
  }

  void work() noexcept override {
    try {
      items_.prepare(parser_.parse({text_.data(), text_.size() - Input::padding}, line_).children());
      is_parsed_ = true;
    } catch (const std::exception&) {
      is_parsed_ = false;
    }
  }

  bool deliver() override {
    if (is_parsed_) {
      items_.deliver();
    } else {
      deliver_one_by_one();
    }
    return true;
  }

 private:
  static bool ends_too_soon(std::string_view text) {
    const std::size_t next = text.find_first_not_of(" \t\r\n,", json_value_length(text));
    return text.starts_with('{') && next == std::string_view::npos;
  }

  void deliver_one_by_one() {
    std::uint32_t line = line_;
    for (std::string_view rest = std::string_view(text_).substr(1);;) {
      const Value item = parser_.parse(rest.substr(0, json_value_length(rest)), line);
      const Origin origin{.file = file_, .root = &item};
      sink_.on_item(Field(origin));
      const std::size_t stride = stride_of(rest);
      if (stride == 0) return;
      line += count_lines(rest.substr(0, stride));
      rest.remove_prefix(stride);
    }
  }

  const std::string& file_;
  const Sink& sink_;
  JsonParser parser_;
  std::string text_;
  std::uint32_t line_ = 0;
  bool is_parsed_ = false;
  PreparedItems items_;
};

}  // namespace

void read_json_batches(Input& input, const Sink& sink) {
  read_in_batches(input, [&] { return std::make_unique<JsonBatch>(input.name(), sink); });
}

}  // namespace koord::doc
