#include "doc/yaml_stream.hpp"

#include <fmt/core.h>
#include <yaml.h>

#include <exception>
#include <unordered_map>

#include "base/text.hpp"
#include "doc/limits.hpp"
#include "doc/yaml_scalar.hpp"

namespace koord::doc {
namespace {

std::string_view view(const yaml_char_t* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

/// What pasting from a web page or a chat, or writing JSON with comments, leaves in a line.
std::string_view stray_text_in(std::string_view line) {
  if (line.find("\u00a0") != std::string_view::npos) return "has a no-break space: retype its spaces";
  if (trim(line).starts_with("```")) return "is a Markdown fence: remove it";
  if (trim(line).starts_with("//")) return "starts with //: a comment starts with #";
  return {};
}

/// libyaml's events, one at a time.
class Events {
 public:
  explicit Events(Input& input) : input_(input), first_line_(input.line()) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input(&parser_, feed, this);
  }
  Events(const Events&) = delete;
  ~Events() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  const yaml_event_t& current() const { return event_; }
  std::uint32_t line() const { return first_line_ + event_.start_mark.line; }

  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    bytes_for_event_ = 0;
    if (yaml_parser_parse(&parser_, &event_) == 0) fail();
    return event_.type;
  }

 private:
  static int feed(void* self, unsigned char* into, std::size_t room, std::size_t* filled) {
    auto& events = *static_cast<Events*>(self);
    Input& input = events.input_;
    try {
      if (events.bytes_for_event_ > limits::object_bytes) {
        input.fail(fmt::format("one value is larger than the limit of {} MiB", limits::object_bytes >> 20),
                   events.line());
      }
      if (input.window().empty()) input.extend();
      events.fed_line_ = input.line();
      events.fed_offset_ += events.fed_.size();
      events.fed_ = input.window().substr(0, room);
    } catch (...) {  // An exception must not unwind through libyaml.
      events.read_fault_ = std::current_exception();
      return 0;
    }
    *filled = events.fed_.copy(reinterpret_cast<char*>(into), room);
    events.bytes_for_event_ += *filled;
    input.consume(*filled);
    return 1;
  }

  [[noreturn]] void fail() const {
    if (read_fault_) std::rethrow_exception(read_fault_);
    const std::string problem = parser_.problem == nullptr ? "out of memory" : parser_.problem;
    if (parser_.error == YAML_READER_ERROR) {
      const std::size_t offset = parser_.problem_offset - std::min(parser_.problem_offset, fed_offset_);
      input_.fail("not UTF-8 text: " + problem, fed_line_ + count_lines(fed_.substr(0, offset)), "save it as UTF-8");
    }
    std::string message = "not valid YAML: " + problem;
    if (parser_.context != nullptr) {
      message += fmt::format(", {} on line {}", parser_.context, first_line_ + parser_.context_mark.line);
    }
    const std::uint32_t line = first_line_ + parser_.problem_mark.line;
    // libyaml reads on past such a slip, and stumbles a little later.
    constexpr std::uint32_t lines_back = 3;
    for (std::uint32_t number = fed_line_; const std::string_view text : split(fed_, "\n")) {
      if (number <= line && number + lines_back >= line && !stray_text_in(text).empty()) {
        input_.fail(message, line, fmt::format("line {} {}", number, stray_text_in(text)));
      }
      ++number;
    }
    const bool stray = problem.find("cannot start any token") != std::string::npos;
    input_.fail(message, line, stray ? "indent with spaces, not tabs" : "");
  }

  Input& input_;
  std::uint32_t first_line_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::exception_ptr read_fault_;
  std::size_t bytes_for_event_ = 0;
  // The last piece given to libyaml, which reports a bad byte by its offset alone.
  std::string_view fed_;
  std::size_t fed_offset_ = 0;
  std::uint32_t fed_line_ = 0;
};

class YamlStream {
 public:
  YamlStream(Input& input, const Sink& sink) : input_(input), sink_(sink), events_(input) {}

  void read() {
    events_.next();
    while (events_.next() == YAML_DOCUMENT_START_EVENT) {
      events_.next();
      const Value root = build(1);
      events_.next();
      if (root.type() != Type::null) deliver(sink_.on_document, root);
      anchors_.clear();
      document_arena_.clear();
      spelled_ = aliased_ = expanded_ = 0;
    }
  }

 private:
  struct Anchor {
    Value value;
    std::size_t values;  // with its own aliases expanded
    std::size_t height;
  };

  [[noreturn]] void fail(std::string message, std::string hint = {}) const {
    input_.fail(std::move(message), events_.line(), std::move(hint));
  }

  void account(std::size_t values, std::size_t depth) {
    expanded_ += values;
    deepest_ = std::max(deepest_, depth);
    if (depth > limits::nesting + 1) fail(fmt::format("nesting exceeds the limit of {}", limits::nesting));
    if (expanded_ > limits::object_values) {
      fail(fmt::format("the number of values in one object exceeds the limit of {}", limits::object_values));
    }
  }

  /// Builds the node that starts at the current event, and stops on its last event.
  Value build(std::size_t depth) {
    const yaml_event_t& event = events_.current();
    if (event.type == YAML_ALIAS_EVENT) return follow_alias(depth);
    const std::string anchor(view(event.type == YAML_SCALAR_EVENT           ? event.data.scalar.anchor
                                  : event.type == YAML_SEQUENCE_START_EVENT ? event.data.sequence_start.anchor
                                                                            : event.data.mapping_start.anchor));
    // An anchored node may be used by a later item of a streamed list, so it outlives its own item.
    Arena* const outer_arena = std::exchange(arena_, anchor.empty() ? arena_ : &document_arena_);
    const std::size_t expanded_before = expanded_, outer_deepest = std::exchange(deepest_, 0);
    ++spelled_;
    account(1, depth);
    const Value value = event.type == YAML_SCALAR_EVENT           ? build_scalar()
                        : event.type == YAML_SEQUENCE_START_EVENT ? build_sequence(depth)
                                                                  : build_mapping(depth);
    if (!anchor.empty()) anchors_[anchor] = {value, expanded_ - expanded_before, deepest_ - depth};
    deepest_ = std::max(deepest_, outer_deepest);
    arena_ = outer_arena;
    return value;
  }

  Value follow_alias(std::size_t depth) {
    const std::string name(view(events_.current().data.alias.anchor));
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) fail("the alias *" + name + " has no anchor before it");
    aliased_ += found->second.values;
    if (aliased_ > limits::alias_values + limits::alias_gain_per_value * spelled_) {
      fail(fmt::format("aliases expand past the limit of {} values", limits::alias_values));
    }
    account(found->second.values, depth + found->second.height);
    return found->second.value;
  }

  Value build_scalar() {
    const auto& scalar = events_.current().data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length), tag = view(scalar.tag);
    const bool typed =
        tag.ends_with(":int") || tag.ends_with(":float") || tag.ends_with(":bool") || tag.ends_with(":null");
    if (typed || (tag.empty() && scalar.style == YAML_PLAIN_SCALAR_STYLE)) {
      const ResolvedScalar resolved = resolve_plain_scalar(text);
      if (resolved.type != Type::string) return {resolved.type, arena_->copy(resolved.text), events_.line()};
    }
    // A long text counts as many values, or aliases could multiply it without limit.
    constexpr std::size_t bytes_per_value = 32;
    spelled_ += text.size() / bytes_per_value;
    account(text.size() / bytes_per_value, 0);
    return {Type::string, arena_->copy(text), events_.line()};
  }

  Value build_sequence(std::size_t depth) {
    const std::uint32_t line = events_.line();
    const std::size_t first = pending_.size();
    while (events_.next() != YAML_SEQUENCE_END_EVENT) pending_.push_back(build(depth + 1));
    return close(Type::array, first, line);
  }

  Value stream_items(std::size_t depth) {
    const std::size_t expanded_before = expanded_;
    Arena* const outer_arena = std::exchange(arena_, &item_arena_);
    while (events_.next() != YAML_SEQUENCE_END_EVENT) {
      deliver(sink_.on_item, build(depth + 1));
      item_arena_.clear();
      expanded_ = expanded_before;
    }
    arena_ = outer_arena;
    return {Type::array, std::span<const Value>(), events_.line()};
  }

  Value build_mapping(std::size_t depth) {
    const std::uint32_t line = events_.line();
    const std::size_t first = pending_.size();
    while (events_.next() != YAML_MAPPING_END_EVENT) {
      const yaml_event_t& event = events_.current();
      const bool plain = event.type == YAML_SCALAR_EVENT && event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
      const Value key = build(depth + 1);
      if (key.is_container()) fail("a key must be a plain value", "is this a template that is not yet rendered?");
      events_.next();
      const bool streams = depth == 1 && sink_.on_item && key.text() == "items" &&
                           event.type == YAML_SEQUENCE_START_EVENT && event.data.sequence_start.anchor == nullptr;
      Value member = streams ? stream_items(depth + 1) : build(depth + 1);
      if (plain && key.text() == "<<") {
        merge(member);
      } else if (key.text() != sink_.unwanted_key || key.text().empty()) {
        member.set_key(key.text());
        member.set_line(key.line());
        pending_.push_back(member);
      }
    }
    pending_.resize(first + keep_last_of_each_key(std::span(pending_).subspan(first)));
    return close(Type::object, first, line);
  }

  /// Of several mappings, the first wins; and the last key of a name wins, so they go in backwards.
  void merge(const Value& source) {
    const std::span<const Value> mappings = source.type() == Type::array ? source.children() : std::span(&source, 1);
    for (auto mapping = mappings.rbegin(); mapping != mappings.rend(); ++mapping) {
      if (mapping->type() != Type::object) fail("<< needs a mapping, or a list of mappings");
      pending_.insert(pending_.end(), mapping->children().begin(), mapping->children().end());
    }
  }

  Value close(Type type, std::size_t first, std::uint32_t line) {
    const Value container(type, arena_->copy(std::span<const Value>(pending_).subspan(first)), line);
    pending_.resize(first);
    return container;
  }

  void deliver(const std::function<void(const Field&)>& callback, const Value& root) const {
    const Origin origin{.file = input_.name(), .root = &root};
    callback(Field(origin));
  }

  Input& input_;
  const Sink& sink_;
  Events events_;
  Arena document_arena_;
  Arena item_arena_;
  Arena* arena_ = &document_arena_;
  std::vector<Value> pending_;  // the children of every container that is still open
  std::unordered_map<std::string, Anchor> anchors_;
  std::size_t spelled_ = 0;   // values written out in this document
  std::size_t aliased_ = 0;   // values that aliases added to it
  std::size_t expanded_ = 0;  // both, in the object being built
  std::size_t deepest_ = 0;
};

}  // namespace

void read_yaml_documents(Input& input, const Sink& sink) {
  if (!input.window().empty()) YamlStream(input, sink).read();
}

}  // namespace koord::doc
