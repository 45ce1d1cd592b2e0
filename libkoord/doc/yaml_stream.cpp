#include "doc/yaml_stream.hpp"

#include <fmt/core.h>

#include <unordered_map>
#include <utility>

#include "doc/limits.hpp"
#include "doc/yaml_batches.hpp"
#include "doc/yaml_events.hpp"
#include "doc/yaml_scalar.hpp"

namespace koord::doc {
namespace {

std::string_view view(const yaml_char_t* text) {
  return text == nullptr ? std::string_view() : reinterpret_cast<const char*>(text);
}

std::string_view anchor_of(const yaml_event_t& event) {
  if (event.type == YAML_SCALAR_EVENT) return view(event.data.scalar.anchor);
  if (event.type == YAML_SEQUENCE_START_EVENT) return view(event.data.sequence_start.anchor);
  return view(event.data.mapping_start.anchor);
}

class YamlStream {
 public:
  /// With `delivered`, the first list has been started, and those lines of it are gone.
  YamlStream(Input& input, const Sink& sink, AliasCount& aliases, Arena& document_arena,
             std::optional<MissingLines> delivered)
      : input_(input),
        sink_(sink),
        events_(input, delivered.value_or(MissingLines())),
        document_arena_(document_arena),
        aliases_(aliases),
        is_list_started_(delivered.has_value()) {}

  void read() {
    while (const std::optional<Value> root = next_document()) {
      if (root->type() != Type::null) deliver(sink_.on_document, *root);
      anchors_.clear();
      document_arena_.clear();
      expanded_ = 0;
    }
  }

  /// Nothing at the end of the input.
  std::optional<Value> next_document() {
    if (events_.next() == YAML_STREAM_START_EVENT) events_.next();
    if (events_.current().type != YAML_DOCUMENT_START_EVENT) return std::nullopt;
    events_.next();
    const Value root = build(1);
    events_.next();
    return root;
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
    return anchor_of(event).empty() ? build_node(depth) : build_anchored(depth);
  }

  Value build_anchored(std::size_t depth) {
    const std::string anchor(anchor_of(events_.current()));
    // An anchored node may be used by a later item of a streamed list, so it outlives its own item.
    Arena* const outer_arena = std::exchange(arena_, &document_arena_);
    const std::size_t expanded_before = expanded_, outer_deepest = std::exchange(deepest_, 0);
    const Value value = build_node(depth);
    anchors_[anchor] = {value, expanded_ - expanded_before, deepest_ - depth};
    ++aliases_.anchors;
    deepest_ = std::max(deepest_, outer_deepest);
    arena_ = outer_arena;
    return value;
  }

  Value build_node(std::size_t depth) {
    ++aliases_.written_values;
    account(1, depth);
    if (events_.current().type == YAML_SCALAR_EVENT) return build_scalar();
    if (events_.current().type == YAML_SEQUENCE_START_EVENT) return build_sequence(depth);
    return build_mapping(depth);
  }

  Value follow_alias(std::size_t depth) {
    const std::string name(view(events_.current().data.alias.anchor));
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) fail("an alias has no anchor before it", "put a value that starts with * in quotes");
    aliases_.aliased_values += found->second.values;
    if (aliases_.aliased_values > limits::alias_values + limits::alias_gain_per_value * aliases_.written_values) {
      fail(fmt::format("aliases expand past the limit of {} values", limits::alias_values));
    }
    account(found->second.values, depth + found->second.height);
    return found->second.value;
  }

  Value build_scalar() {
    const auto& scalar = events_.current().data.scalar;
    const std::string_view text = events_.scalar_text();
    const std::string_view tag = view(scalar.tag);
    const bool typed =
        tag.ends_with(":int") || tag.ends_with(":float") || tag.ends_with(":bool") || tag.ends_with(":null");
    if ((typed || (tag.empty() && scalar.style == YAML_PLAIN_SCALAR_STYLE)) && !is_plainly_a_string(text)) {
      const ResolvedScalar resolved = resolve_plain_scalar(text);
      if (resolved.type == Type::number && resolved.text != text) {
        return Value::respelled_number(resolved.text, text, events_.line(), *arena_);
      }
      if (resolved.type != Type::string) return {resolved.type, arena_->copy(resolved.text), events_.line()};
    }
    // A long text counts as many values, or aliases could multiply it without limit.
    constexpr std::size_t bytes_per_value = 32;
    aliases_.written_values += text.size() / bytes_per_value;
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
      if (key.is_container()) fail("a key must be a plain value", events_.hint_near(key.line()));
      events_.next();
      const bool streams = depth == 1 && sink_.on_item && key.text() == "items" &&
                           event.type == YAML_SEQUENCE_START_EVENT && event.data.sequence_start.anchor == nullptr;
      if (streams && !std::exchange(is_list_started_, false) && sink_.on_list_start) {
        deliver(sink_.on_list_start, Value(Type::object, std::span(pending_).subspan(first), line));
      }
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
      for (const Value& member : mapping->children()) pending_.emplace_back(member).set_writing(Value::Writing::merged);
    }
  }

  Value close(Type type, std::size_t first, std::uint32_t line) {
    const Value container(type, arena_->copy(std::span<const Value>(pending_).subspan(first)), line);
    pending_.erase(pending_.begin() + static_cast<std::ptrdiff_t>(first), pending_.end());
    return container;
  }

  void deliver(const std::function<void(const Field&)>& callback, const Value& root) const {
    const Origin origin{.file = input_.name(), .root = &root};
    callback(Field(origin));
  }

  Input& input_;
  const Sink& sink_;
  YamlEvents events_;
  Arena& document_arena_;
  Arena item_arena_;
  Arena* arena_ = &document_arena_;
  std::vector<Value> pending_;  // the children of every container that is still open
  std::unordered_map<std::string, Anchor> anchors_;
  AliasCount& aliases_;
  bool is_list_started_;
  std::size_t expanded_ = 0;  // values in the object being built, with those of its aliases
  std::size_t deepest_ = 0;
};

}  // namespace

void read_yaml_documents(Input& input, const Sink& sink) {
  if (input.window().empty()) return;
  AliasCount own_aliases;
  AliasCount& aliases = sink.aliases != nullptr ? *sink.aliases : own_aliases;
  const std::optional<MissingLines> delivered =
      sink.prepare_item ? read_yaml_batches(input, sink, aliases) : std::nullopt;
  Arena arena;
  YamlStream(input, sink, aliases, arena, delivered).read();
}

std::optional<Value> read_only_yaml_document(Input& input, std::string_view unwanted_key, AliasCount& aliases,
                                             Arena& arena) {
  const Sink sink{.unwanted_key = unwanted_key};
  YamlStream stream(input, sink, aliases, arena, std::nullopt);
  const std::optional<Value> root = stream.next_document();
  return root && !stream.next_document() ? root : std::nullopt;
}

}  // namespace koord::doc
