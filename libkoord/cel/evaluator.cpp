// Walks a checked tree. A run-time error is a Value in cel-go's words, since kube-scheduler's messages quote it.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "cel/expression.hpp"
#include "cel/functions.hpp"

namespace koord::cel {
namespace {

using Form = Expression::Form;

/// A bool or a failure.
Value as_condition(Value value) {
  return value.kind == Kind::boolean || value.failed() ? std::move(value) : Value::no_such_overload();
}

/// Joins terms as && and || do: a decisive one wins over any failure, and otherwise the first failure stays.
/// An unknown may be decisive, so it wins over a failure too.
class Junction {
 public:
  explicit Junction(bool decisive) : decisive_(decisive), result_(!decisive) {}

  /// Takes the next term, and returns whether the rest no longer matter.
  bool settled_by(Value&& term) {
    if (term.is(decisive_) || term.is_unknown || !result_.failed()) result_ = as_condition(std::move(term));
    return result_.is(decisive_);
  }
  const Value& result() const { return result_; }

 private:
  bool decisive_;
  Value result_;
};

std::string key_text(const Value& key) {
  const Value text = call("string", false, {&key, 1});
  return text.failed() ? std::string(name_of(key.kind)) : text.text();
}

/// An optional value, or a failure.
Value look_up(const Value& container, const Value& key) {
  const Value* found = container.kind == Kind::map ? container.find(key) : nullptr;
  if (container.kind == Kind::list) {
    if (key.kind != Kind::integer) {
      return Value::failure(fmt::format("unsupported index type '{}' in list", name_of(key.kind)));
    }
    if (key.integer() >= 0 && key.integer() < std::ssize(container.items())) found = &container.items()[key.integer()];
  }
  if (found != nullptr) return {Kind::optional, {*found}};
  return {Kind::optional, container.has_every_key ? Value::Items{Value(Kind::map, {})} : Value::Items{}};
}

class Evaluator {
 public:
  explicit Evaluator(Variables variables) : scope_(std::move(variables)) {}

  Value value_of(const Expression& e) {
    spend(1);
    switch (e.form) {
      case Form::literal: return e.value;
      case Form::variable: return of_variable(e);
      case Form::member:
      case Form::presence: return of_member(e);
      case Form::call: return of_call(e);
      case Form::list:
      case Form::map: return of_container(e);
      case Form::all_of:
      case Form::any_of: return of_junction(e);
      case Form::conditional: {
        const Value condition = as_condition(value_of(e.operands[0]));
        return condition.failed() ? condition : value_of(e.operands[condition.truth() ? 1 : 2]);
      }
      case Form::bind: return value_with(e.variable, value_of(e.operands[0]), e.operands[1]);
      case Form::loop: return of_loop(e);
    }
    return {};
  }

 private:
  /// Walking this many bytes or items costs as much as one step.
  static constexpr std::size_t walked_per_step = 10;

  void spend(std::size_t cost) {
    spent_ += cost;
    if (spent_ > max_cost) {
      throw Error::bad_input(fmt::format("CEL: the selector costs more than the limit of {} steps", max_cost));
    }
  }

  Value value_with(std::string_view variable, Value value, const Expression& e) {
    scope_.emplace_back(variable, std::move(value));
    Value result = value_of(e);
    scope_.pop_back();
    return result;
  }

  Value of_variable(const Expression& e) {
    const auto variable = std::find_if(scope_.rbegin(), scope_.rend(), [&](auto& v) { return v.first == e.name; });
    if (variable == scope_.rend()) return Value::unknown(fmt::format("the CEL name {} is not modelled", e.name));
    if (variable->second.kind == Kind::text) spend(variable->second.weight / walked_per_step);
    return variable->second;
  }

  Value of_member(const Expression& e) {
    Value container = value_of(e.operands[0]);
    if (container.failed()) return container;
    const bool chained = container.kind == Kind::optional;
    if (chained) {
      if (container.items().empty()) return e.form == Form::presence ? Value(false) : container;
      container = Value(container.items()[0]);
    }
    Value key = value_of(e.operands[1]);
    if (key.failed()) return key;
    spend(container.weight / (walked_per_step * walked_per_step));
    Value found = look_up(container, key);
    if (found.failed()) return found;
    if (!found.items().empty() && found.items()[0].failed()) return found.items()[0];
    if (e.form == Form::presence) return !found.items().empty();
    if (e.optional || chained) return found;
    if (!found.items().empty()) return found.items()[0];
    return Value::failure((container.kind == Kind::list ? "index out of bounds: " : "no such key: ") + key_text(key));
  }

  Value of_call(const Expression& e) {
    Value::Items arguments;
    for (const Expression& operand : e.operands) {
      const Value& argument = arguments.emplace_back(value_of(operand));
      if (argument.failed()) return argument;
      spend(argument.weight / walked_per_step);
      const bool needs_no_fallback =
          arguments.size() == 1 && argument.kind == Kind::optional && !argument.items().empty();
      if (needs_no_fallback && e.name == "or") return argument;
      if (needs_no_fallback && e.name == "orValue") return argument.items()[0];
      // Searching and replacing can take the product of two lengths.
      if (arguments.size() > 1 && std::isalpha(e.name[0]) != 0 && e.name != "in") {
        spend(arguments[0].weight * argument.weight / walked_per_step);
      }
    }
    // This one compares each item with all the others.
    if (e.name == "distinct" && !arguments.empty() && arguments[0].kind == Kind::list) {
      spend(arguments[0].items().size() * arguments[0].weight / (walked_per_step * walked_per_step));
    }
    Value result = call(e.name, e.dotted, arguments);
    spend(result.weight);
    return result;
  }

  Value of_container(const Expression& e) {
    Value::Items items;
    for (const Expression& operand : e.operands) {
      items.push_back(value_of(operand));
      if (items.back().failed()) return items.back();
    }
    if (e.form == Form::list) return {Kind::list, std::move(items)};
    Value::Items entries;
    for (std::size_t i = items.size(); i > 0; i -= 2) {  // Of equal keys, the last counts.
      bool repeated = false;
      spend(entries.size() * (1 + items[i - 2].weight) / (walked_per_step * walked_per_step));
      for (std::size_t j = 0; j < entries.size() && !repeated; j += 2) repeated = equal(entries[j], items[i - 2]);
      if (!repeated) entries.insert(entries.end(), {items[i - 2], items[i - 1]});
    }
    return {Kind::map, std::move(entries)};
  }

  Value of_junction(const Expression& e) {
    Junction junction(e.form == Form::any_of);
    for (const Expression& term : e.operands) {
      if (junction.settled_by(value_of(term))) break;
    }
    return junction.result();
  }

  Value of_loop(const Expression& e) {
    Value range = value_of(e.operands[0]);
    if (range.failed()) return range;
    if (range.kind != Kind::list && range.kind != Kind::map) return Value::no_such_overload();
    const bool maps = e.name == "map";
    const bool joins = e.name == "all" || e.name == "exists";
    Junction junction(e.name == "exists");
    Value::Items kept;
    for (std::size_t i = 0; i < range.items().size(); i += range.kind == Kind::map ? 2 : 1) {
      const Value& item = range.items()[i];
      spend(item.weight / walked_per_step);
      Value wanted =
          maps && e.operands.size() == 2 ? Value(true) : as_condition(value_with(e.variable, item, e.operands[1]));
      if (joins) {
        if (junction.settled_by(std::move(wanted))) break;
      } else if (wanted.failed()) {
        return wanted;
      } else if (wanted.truth()) {
        kept.push_back(maps ? value_with(e.variable, item, e.operands.back()) : item);
        if (kept.back().failed()) return kept.back();
        spend(kept.back().weight / walked_per_step);
      }
    }
    if (joins) return junction.result();
    return e.name == "exists_one" ? Value(kept.size() == 1) : Value(Kind::list, std::move(kept));
  }

  Variables scope_;
  std::size_t spent_ = 0;
};

}  // namespace

Value evaluate(const Expression& root, Variables variables) { return Evaluator(std::move(variables)).value_of(root); }

}  // namespace koord::cel
