#include "doc/json_stream.hpp"

#include "doc/container_logs.hpp"
#include "doc/json_batches.hpp"
#include "doc/json_parser.hpp"
#include "doc/json_scanner.hpp"

namespace koord::doc {
namespace {

/// The offset of the first text after the brackets and the brace with which a document opens, or `incomplete`.
std::size_t first_key_offset(std::string_view text) {
  const std::size_t brace = text.find_first_not_of("[ \t\r\n");
  if (brace == incomplete || text[brace] != '{') return brace;
  return text.find_first_not_of(json_whitespace, brace + 1);
}

class JsonStream {
 public:
  JsonStream(Input& input, const Sink& sink) : input_(input), sink_(sink), parser_(input.name(), sink.unwanted_key) {}

  void read() {
    while (at_document()) {
      const bool may_stream = sink_.on_item && input_.window().starts_with('{');
      if (const std::size_t offset = may_stream ? measure(json_items_offset) : 0; offset != 0 && offset != incomplete) {
        read_list(offset);
        continue;
      }
      const std::string_view text = next_value();
      deliver(sink_.on_document, parser_.parse(text, input_.line()));
      input_.consume(text.size());
    }
  }

 private:
  template <typename Measure>
  std::size_t measure(Measure length_of) {
    std::size_t length = length_of(input_.window());
    while (length == incomplete && input_.extend()) length = length_of(input_.window());
    return length;
  }

  /// All that is left if the value never ends, so that parsing it names the fault.
  std::string_view next_value() {
    const std::size_t length = measure(json_value_length);
    return input_.window().substr(0, length);
  }

  /// Moves to the next JSON document. Anything else stays unread, with its indentation, for the YAML reader.
  bool at_document() {
    const auto first_text = [](std::string_view text) { return text.find_first_not_of(json_whitespace); };
    std::size_t first = measure(first_text);
    while (first != incomplete) {
      if (input_.window().size() < first + start_of_log.size()) input_.extend();
      const std::string_view text = input_.window().substr(first);
      if (text.starts_with(byte_order_mark)) {
        // Files that were joined keep their marks.
        input_.consume(first + byte_order_mark.size());
      } else if (text.starts_with(start_of_log)) {
        input_.consume(first);
        skip_container_log(input_);
      } else {
        break;
      }
      first = measure(first_text);
    }
    if (first == incomplete) {
      input_.consume(input_.window().size());
      return false;
    }

    if (input_.window()[first] != '{' && input_.window()[first] != '[') return false;
    // YAML's flow style opens in the same way, but without the quotes.
    const std::size_t key = measure(first_key_offset);
    if (key != incomplete && std::string_view("\"]}").find(input_.window()[key]) == std::string_view::npos)
      return false;
    input_.consume(first);
    return true;
  }

  /// The next character that is not a space, or 0 at the end.
  char peek() {
    while (true) {
      const std::string_view text = input_.window();
      const std::size_t first = text.find_first_not_of(json_whitespace);
      input_.consume(std::min(first, text.size()));
      if (first != incomplete) return text[first];
      if (!input_.extend()) return '\0';
    }
  }

  void read_list(std::size_t items_offset) {
    const std::uint32_t first_line = input_.line();
    std::string envelope(input_.window().substr(0, items_offset));
    if (sink_.on_list_start) deliver(sink_.on_list_start, parse_copy(envelope + "]}", first_line));
    input_.consume(items_offset);
    read_items();

    // With a stand-in for the part already read, the rest is an object of its own, whose faults get their true lines.
    const std::string stand_in = "{\"items\":[";
    const std::size_t length =
        measure([&](std::string_view text) { return json_value_length(stand_in + std::string(text)); });
    const std::string rest(input_.window().substr(0, length == incomplete ? length : length - stand_in.size()));
    parse_copy(stand_in + rest, input_.line());
    deliver(sink_.on_document, parse_copy(envelope + rest, first_line));
    input_.consume(rest.size());
  }

  void read_items() {
    if (sink_.prepare_item && peek() == '{') read_json_batches(input_, sink_);
    for (char next = peek(); next != ']';) {
      if (next == '\0') input_.fail("not valid JSON: the list is cut short", input_.line());
      const std::string_view text = next_value();
      if (text.empty()) input_.fail("not valid JSON: expected an item of the list", input_.line());
      deliver(sink_.on_item, parser_.parse(text, input_.line()));
      input_.consume(text.size());
      next = peek();
      if (next == ',') {
        input_.consume(1);
        next = peek();
      } else if (next != ']' && next != '\0') {
        input_.fail("not valid JSON: expected ',' or ']' after an item of the list", input_.line());
      }
    }
  }

  Value parse_copy(std::string text, std::uint32_t line) {
    const std::size_t length = text.size();
    copy_ = std::move(text.append(Input::padding, ' '));
    return parser_.parse({copy_.data(), length}, line);
  }

  void deliver(const std::function<void(const Field&)>& callback, const Value& root) const {
    const Origin origin{.file = input_.name(), .root = &root};
    callback(Field(origin));
  }

  Input& input_;
  const Sink& sink_;
  JsonParser parser_;
  std::string copy_;
};

}  // namespace

void read_json_documents(Input& input, const Sink& sink) { JsonStream(input, sink).read(); }

}  // namespace koord::doc
