#include "doc/yaml_batches.hpp"

#include "doc/batches.hpp"
#include "doc/yaml_stream.hpp"

namespace koord::doc {
namespace {

constexpr std::string_view items_key = "items:";

/// The length of the text up to the line after `items:`, or 0 if that is not among the first lines.
std::size_t head_length(std::string_view text) {
  constexpr std::size_t longest_head = 4096;
  text = text.substr(0, longest_head);
  for (std::size_t start = 0, end = text.find('\n'); end != text.npos; start = end + 1, end = text.find('\n', start)) {
    std::string_view line = text.substr(start, end - start);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line == items_key) return end + 1;
  }
  return 0;
}

/// The members before `items`. It is empty unless the head is the start of one document, with `items` at its top.
Document members_of_head(const std::string& head, const Input& input) {
  Document members;
  int documents = 0;
  const Sink sink{.on_document = [&](const Field&) { ++documents; },
                  .on_item = [](const Field&) {},
                  .on_list_start = [&](const Field& start) { members = Document(start); }};
  const std::string whole = head + "- {}\n";
  try {
    Input text = Input::of_text(whole, input.name(), input.line());
    read_yaml_documents(text, sink);
  } catch (const Error&) {
    return {};
  }
  return documents == 1 ? members : Document();
}

/// It is read as a list of its own. A cut inside a quoted text or brackets leaves those open, and so is found out.
class YamlBatch : public Batch {
 public:
  /// `dash` is how each item starts, with the line break before it.
  YamlBatch(const Input& input, const Sink& sink, std::string_view dash, AliasCount& aliases)
      : file_(input.name()), sink_(sink), dash_(dash), aliases_(aliases), items_(input.name(), sink) {}

  bool fill(Input& input) override {
    std::size_t cut = input.window().find(dash_, usual_bytes);
    while (cut == std::string_view::npos) {
      if (input.window().size() > largest_item || !input.extend()) return false;
      cut = input.window().find(dash_, usual_bytes);
    }
    text_.assign(items_key).append(1, '\n').append(input.window().substr(0, cut + 1));
    line_ = input.line();
    input.consume(cut + 1);
    return true;
  }

  void work() noexcept override {
    is_readable_ = false;
    count_ = {};
    if (!has_only_items()) return;
    arena_.clear();
    std::optional<Value> list;
    try {
      Input text = Input::of_text(text_, file_, line_ - 1);
      list = read_only_yaml_document(text, sink_.unwanted_key, count_, arena_);
    } catch (const std::exception&) {
      return;
    }
    // A later item may use an anchor.
    is_readable_ = list && count_.anchors == 0;
    if (is_readable_) items_.prepare(list->children().front().children());
  }

  bool deliver() override {
    if (!is_readable_) return false;
    aliases_.written_values += count_.written_values;
    items_.deliver();
    return true;
  }

  std::string_view taken_text() const override { return std::string_view(text_).substr(items_key.size() + 1); }

 private:
  /// Any other line that starts in the first column ends the list, or the document.
  bool has_only_items() const {
    const std::string_view text = text_;
    // libyaml also breaks a line at a carriage return alone.
    for (std::size_t at = text.find('\r'); at != text.npos; at = text.find('\r', at + 1)) {
      if (text[at + 1] != '\n') return false;
    }
    // And at Unicode's NEL, line separator and paragraph separator.
    for (const std::string_view line_break : {"\u0085", "\u2028", "\u2029"}) {
      if (text.find(line_break) != text.npos) return false;
    }
    for (std::size_t at = text.find('\n'); at + 1 < text.size(); at = text.find('\n', at + 1)) {
      const char first = text[at + 1];
      const bool is_indented_or_blank = first == ' ' || first == '\n' || first == '\r' || first == '#';
      if (!is_indented_or_blank && !text.substr(at).starts_with(dash_)) return false;
    }
    return true;
  }

  const std::string file_;
  const Sink& sink_;
  const std::string_view dash_;
  AliasCount& aliases_;
  std::string text_;
  std::uint32_t line_ = 0;
  bool is_readable_ = false;
  AliasCount count_;
  Arena arena_;
  PreparedItems items_;
};

}  // namespace

std::optional<MissingLines> read_yaml_batches(Input& input, const Sink& sink, AliasCount& aliases) {
  const std::string_view text = input.window();
  if (text.size() < 2 * Batch::usual_bytes) return std::nullopt;
  const std::string head(text.substr(0, head_length(text)));
  const std::size_t first_item = std::min(text.size(), text.find_first_not_of(' ', head.size()));
  if (head.empty() || !text.substr(first_item).starts_with("- ")) return std::nullopt;
  const std::string dash = "\n" + std::string(first_item - head.size(), ' ') + "- ";
  const Document members = members_of_head(head, input);
  if (!members.root()) return std::nullopt;

  if (sink.on_list_start) sink.on_list_start(members.root());
  input.consume(head.size());
  const std::uint32_t first_line = input.line();
  read_in_batches(input, [&] { return std::make_unique<YamlBatch>(input, sink, dash, aliases); });
  const MissingLines missing{count_lines(head), input.line() - first_line};
  input.put_back(head);
  return missing;
}

}  // namespace koord::doc
