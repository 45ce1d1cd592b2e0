#include "kube/workload_kinds/row_values.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "doc/limits.hpp"

namespace koord::kube {
namespace {

constexpr std::string_view dollar_words[] = {"$if",    "$unless", "$each",    "$make", "$join",
                                             "$merge", "$sum",    "$product", "$min",  "$max"};
/// So that a few lines of input cannot take all of the machine's memory.
constexpr std::int64_t most_repeats = 10'000;

/// Without its children. As in YAML, a long text counts as many values.
std::size_t own_size(const doc::Value& value) {
  constexpr std::size_t bytes_per_value = 32;
  return 1 + (value.key().size() + value.text().size()) / bytes_per_value;
}

std::size_t whole_size(const doc::Value& value) {
  std::size_t size = own_size(value);
  for (const doc::Value& child : value.children()) size += whole_size(child);
  return size;
}

bool is_path(std::string_view term) {
  return is_one_of(term.substr(0, term.find_first_of(".[")),
                   {"metadata", "spec", "status", "item", "key", "entry", "ref"});
}

bool is_present(const doc::Value& value) { return value.type() != doc::Type::null; }

void check_placeholders(const doc::Field& field) {
  for (std::string_view rest = field.string(); rest.find("$(") != std::string_view::npos;) {
    rest.remove_prefix(rest.find("$(") + 2);
    if (rest.find(')') == std::string_view::npos) field.fail("has a $( without its )");
    const std::string_view placeholder = rest.substr(0, rest.find(')'));
    if (!is_path(placeholder.substr(0, placeholder.find(' ')))) {
      field.fail("has a path that does not start with metadata, spec, status, item, key, entry or ref");
    }
    if (std::ranges::count(placeholder, '[') != std::ranges::count(placeholder, ']'))
      field.fail("has a [ without its ]");
  }
}

}  // namespace

void check_row_values(const doc::Field& part) {
  if (part.key().starts_with('$') && std::ranges::count(dollar_words, part.key()) == 0) {
    part.fail("is not a word of the table", did_you_mean(part.key(), dollar_words));
  }
  if (part.type() == doc::Type::string) check_placeholders(part);
  if (!part.value().is_container()) return;
  for (const doc::Field child : part.type() == doc::Type::array ? part.items() : part.members())
    check_row_values(child);
}

RowValues::RowValues(const doc::Field& object, doc::TreeBuilder& tree) : object_(object), tree_(&tree) {
  for (const char* name : {"metadata", "spec", "status"}) roots_.emplace_back(name, object[name].value());
}

RowValues RowValues::with(std::string_view name, const doc::Value& value) const {
  count_values(roots_.size());
  RowValues wider = *this;
  wider.roots_.emplace_back(name, value);
  return wider;
}

std::vector<RowValues> RowValues::for_each(const doc::Field& collection, std::string_view name) const {
  const doc::Value all = of(collection);
  std::vector<RowValues> each;
  for (const doc::Value& item : all.children()) {
    const bool has_key = all.type() == doc::Type::object;
    each.push_back(
        with(name, item)
            .with("key", has_key ? tree_->string(ascii_lower_case(item.key())) : tree_->integer(std::ssize(each))));
  }
  if (all.is_container() || !is_present(all)) return each;
  const std::int64_t count = number_in(all, collection);
  check_group_count(count);
  for (std::int64_t at = 0; at < count; ++at) each.push_back(with("key", tree_->integer(at)));
  return each;
}

void RowValues::check_group_count(std::int64_t groups) const {
  if (groups > most_repeats) object_.fail(fmt::format("has more than the limit of {} groups of pods", most_repeats));
}

void RowValues::count_values(std::size_t values) const {
  *values_used_ += values;
  if (*values_used_ <= doc::limits::object_values) return;
  object_.fail(fmt::format("the row of its kind expands past the limit of {} values", doc::limits::object_values));
}

doc::Value RowValues::at_path(std::string_view path) const {
  const std::string_view name = path.substr(0, path.find_first_of(".["));
  const auto root =
      std::find_if(roots_.rbegin(), roots_.rend(), [&](const auto& known) { return known.first == name; });
  const doc::Value* value = root != roots_.rend() ? &root->second : nullptr;
  path.remove_prefix(name.size());
  while (value != nullptr && !path.empty()) {
    const bool is_in_brackets = path.front() == '[';
    path.remove_prefix(1);
    const std::string_view key = path.substr(0, path.find_first_of(is_in_brackets ? "]" : ".["));
    value = value->find(key);
    path.remove_prefix(std::min(path.size(), key.size() + (is_in_brackets ? 1 : 0)));
  }
  if (value == nullptr) return {};
  // A part that is used twice is shared, and so could double at each level of a row.
  count_values(whole_size(*value));
  return *value;
}

/// A path, "PATH is WORD", "PATH has WORD", or a word that stands for itself.
doc::Value RowValues::of_term(std::string_view term) const {
  const auto true_if = [](bool is_so) {
    return is_so ? doc::Value(doc::Type::boolean, std::string_view("true"), 0) : doc::Value();
  };
  if (const std::size_t is = term.find(" is "); is != std::string_view::npos) {
    return true_if(at_path(term.substr(0, is)).text() == term.substr(is + 4));
  }
  if (const std::size_t has = term.find(" has "); has != std::string_view::npos) {
    const doc::Value list = at_path(term.substr(0, has));
    return true_if(std::ranges::count(list.children(), term.substr(has + 5), &doc::Value::text) > 0);
  }
  if (is_path(term)) return at_path(term);
  const std::optional<std::int64_t> number = parse_integer(term);
  return number ? tree_->integer(*number) : tree_->string(term);
}

doc::Value RowValues::of_text(std::string_view text) const {
  std::string filled;
  for (std::size_t start = text.find("$("); start != std::string_view::npos; start = text.find("$(")) {
    const std::size_t end = text.find(')', start);
    doc::Value value;
    for (const std::string_view term : split(text.substr(start + 2, end - start - 2), " or ")) {
      if (!is_present(value)) value = of_term(trim(term));
    }
    const bool is_the_whole_text = filled.empty() && start == 0 && end + 1 == text.size();
    if (is_the_whole_text || !is_present(value)) return value;
    filled.append(text.substr(0, start)).append(value.text());
    text.remove_prefix(end + 1);
  }
  return tree_->string(filled.append(text));
}

std::int64_t RowValues::number_in(const doc::Value& value, const doc::Field& part) const {
  const std::optional<std::int64_t> number =
      value.type() == doc::Type::number ? parse_integer(value.text()) : std::nullopt;
  if (number && *number >= INT32_MIN && *number <= INT32_MAX) return *number;
  object_.fail(fmt::format("{} must be a whole number", part.type() == doc::Type::string ? part.string() : "a count"));
}

/// `operation` is a member such as `$sum`, whose value lists the operands. Those that are null do not count.
doc::Value RowValues::of_operation(const doc::Field& operation) const {
  const std::string_view word = operation.key();
  std::vector<doc::Value> items;
  doc::Value merged;
  std::optional<std::int64_t> result;
  for (const doc::Field operand : operation.items()) {
    const doc::Value value = of(operand);
    if (!is_present(value)) continue;
    if (word == "$join") {
      items.insert(items.end(), value.children().begin(), value.children().end());
    } else if (word == "$merge") {
      merged = tree_->overlaid(merged, value);
    } else if (const std::int64_t number = number_in(value, operand); !result) {
      result = number;
    } else if (word == "$min" || word == "$max") {
      result = word == "$min" ? std::min(*result, number) : std::max(*result, number);
    } else {
      result = std::clamp<std::int64_t>(word == "$sum" ? *result + number : *result * number, INT32_MIN, INT32_MAX);
    }
  }
  if (result) return tree_->integer(*result);
  return items.empty() ? merged : tree_->array(items);
}

doc::Value RowValues::of_container(const doc::Field& part) const {
  const bool is_list = part.type() == doc::Type::array;
  std::vector<doc::Value> children;
  for (const doc::Field child : is_list ? part.items() : part.members()) {
    if (!is_list && is_one_of(child.key(), {"$if", "$unless"})) continue;
    if (!is_list && child.key().starts_with('$')) return of_operation(child);
    if (const doc::Value value = of(child); is_present(value)) children.push_back(tree_->member(child.key(), value));
  }
  if (children.empty() && !part.value().children().empty()) return {};
  return is_list ? tree_->array(children) : tree_->object(children);
}

doc::Value RowValues::of(const doc::Field& part) const {
  count_values(own_size(part.value()));
  if (part.type() == doc::Type::string) return of_text(part.string());
  if (!part.value().is_container()) return part.value();
  if (part.type() == doc::Type::array) return of_container(part);
  if (!conditions_hold(part)) return {};
  if (!part["$each"]) return of_container(part);
  std::vector<doc::Value> items;
  for (const RowValues& each : for_each(part["$each"], "entry")) {
    if (const doc::Value item = each.of(part["$make"]); is_present(item)) items.push_back(item);
  }
  return items.empty() ? doc::Value() : tree_->array(items);
}

bool RowValues::conditions_hold(const doc::Field& part) const {
  return (!part["$if"] || holds(part["$if"])) && !holds(part["$unless"]);
}

bool RowValues::holds(const doc::Field& part) const {
  const doc::Value value = of(part);
  return value.is_container() || !is_one_of(value.text(), {"", "false", "0"});
}

}  // namespace koord::kube
