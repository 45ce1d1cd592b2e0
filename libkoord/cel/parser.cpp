// Recursive descent over CEL's grammar. Macros such as has() and all() become forms of their own as they are read.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "cel/expression.hpp"
#include "cel/lexer.hpp"

namespace koord::cel {
namespace {

using Form = Expression::Form;
using Operands = std::vector<Expression>;

/// Loosest first.
constexpr std::array<std::string_view, 3> binary_signs{" == != < <= > >= in ", " + - ", " * / % "};
/// Their functions are written like methods of a variable.
constexpr std::string_view libraries = " cel format ip lists optional sets strings ";

bool is_among(std::string_view word, std::string_view spaced_words) {
  return spaced_words.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

Error too_deep(std::size_t offset) { return invalid(offset, fmt::format("nested more than {} deep", max_nesting)); }

Expression node(Form form, const Token& token, Operands operands = {}) {
  Expression made{.form = form, .offset = token.offset, .name = std::string(token.text)};
  for (const Expression& operand : operands) made.height = std::max(made.height, operand.height + 1);
  if (made.height > max_nesting) throw too_deep(token.offset);
  made.operands = std::move(operands);
  return made;
}

/// A braced list would copy whole subtrees.
template <typename... Each>
Operands operands_of(Each... each) {
  Operands operands;
  (operands.push_back(std::move(each)), ...);
  return operands;
}

Expression literal(const Token& token, Value value) {
  return {.form = Form::literal, .offset = token.offset, .value = std::move(value)};
}

Expression declaring(Form form, Expression call, std::size_t argument) {
  const auto declared = call.operands.begin() + static_cast<std::ptrdiff_t>(argument);
  if (declared->form != Form::variable) {
    throw invalid(declared->offset, fmt::format("the first argument of {}() must be a plain name", call.name));
  }
  call.form = form;
  call.variable = declared->name;
  call.operands.erase(declared);
  return call;
}

Expression expand_macro(Expression call) {
  const std::size_t count = call.operands.size();
  if (call.name == "cel.bind" && count == 3) return declaring(Form::bind, std::move(call), 0);
  if (call.name == "has" && !call.dotted && count == 1) {
    Expression field = std::move(call.operands[0]);
    if (field.form != Form::member || !field.dotted || field.optional) {
      throw invalid(call.offset, "has() takes a field, as in has(a.b)", "to test for a key, write \"b\" in a");
    }
    field.form = Form::presence;
    return field;
  }
  if (call.dotted && ((count == 3 && is_among(call.name, " all exists exists_one filter map ")) ||
                      (count == 4 && call.name == "map"))) {
    return declaring(Form::loop, std::move(call), 1);
  }
  if (call.dotted && count == 4 && is_among(call.name, " all exists exists_one existsOne ")) {
    throw unmodelled(call.offset, fmt::format("{}() with two variables", call.name));
  }
  return call;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(tokens_of(text)) {}

  Expression whole() {
    Expression root = expression();
    if (peek().sort != Token::Sort::end) throw unexpected("an operator");
    return root;
  }

 private:
  const Token& peek() const { return tokens_[at_]; }
  const Token& last() const { return tokens_[at_ - 1]; }

  bool take(std::string_view text) {
    if (peek().text != text) return false;
    ++at_;
    return true;
  }

  Error unexpected(std::string_view wanted) const {
    // The position says what was found. A string's text is not quoted, as it could be anything.
    return invalid(peek().offset,
                   fmt::format("expected {}{}", wanted, peek().sort == Token::Sort::end ? ", found the end" : ""));
  }

  void expect(std::string_view sign) {
    if (!take(sign)) throw unexpected(fmt::format("\"{}\"", sign));
  }

  Expression expression() {
    ++depth_;
    if (depth_ > max_nesting) throw too_deep(peek().offset);
    Expression made = logical(Form::any_of);
    if (take("?")) {
      const Token& sign = last();
      Expression then = logical(Form::any_of);
      expect(":");
      made = node(Form::conditional, sign, operands_of(std::move(made), std::move(then), expression()));
    }
    --depth_;
    return made;
  }

  Expression logical(Form form) {
    const Token& first = peek();
    Operands terms;
    do {
      terms.push_back(form == Form::any_of ? logical(Form::all_of) : binary(0));
    } while (take(form == Form::any_of ? "||" : "&&"));
    return terms.size() == 1 ? std::move(terms[0]) : node(form, first, std::move(terms));
  }

  Expression binary(std::size_t level) {
    if (level == binary_signs.size()) return unary();
    Expression left = binary(level + 1);
    while (is_among(peek().text, binary_signs[level])) {
      const Token& sign = tokens_[at_++];
      left = node(Form::call, sign, operands_of(std::move(left), binary(level + 1)));
    }
    return left;
  }

  Expression unary() {
    const Token& sign = peek();
    bool odd = false;
    while ((sign.text == "!" || sign.text == "-") && take(sign.text)) odd = !odd;
    if (odd && sign.text == "-" && peek().sort == Token::Sort::number) {
      return suffixed(literal(sign, number_of(tokens_[at_++], true)));
    }
    Expression operand = suffixed(primary());
    return odd ? node(Form::call, sign, operands_of(std::move(operand))) : std::move(operand);
  }

  Expression suffixed(Expression made) {
    while (take(".") || take("[")) {
      const Token& opening = last();
      const bool optional = take("?");
      if (opening.text == "[") {
        made = node(Form::member, opening, operands_of(std::move(made), expression()));
        expect("]");
      } else {
        if (peek().sort != Token::Sort::word) throw unexpected("a name");
        const Token& name = tokens_[at_++];
        if (!optional && take("(")) {
          made = method(std::move(made), name);
          continue;
        }
        made = node(Form::member, name, operands_of(std::move(made), literal(name, std::string(name.text))));
        made.dotted = true;
      }
      made.optional = optional;
    }
    return made;
  }

  Expression method(Expression receiver, const Token& name) {
    const bool in_library = receiver.form == Form::variable && is_among(receiver.name, libraries);
    const std::string prefix = in_library ? receiver.name + "." : "";
    Expression call = node(Form::call, name, arguments(in_library ? Operands{} : operands_of(std::move(receiver))));
    call.name.insert(0, prefix);
    call.dotted = !in_library;
    return expand_macro(std::move(call));
  }

  Operands arguments(Operands operands) {
    if (take(")")) return operands;
    do {
      operands.push_back(expression());
    } while (take(","));
    expect(")");
    return operands;
  }

  Expression container(Form form, std::string_view closing) {
    const Token& opening = last();
    Operands items;
    while (peek().text != closing) {
      if (take("?")) throw unmodelled(last().offset, "an optional item in a list or map");
      items.push_back(expression());
      if (form == Form::map) {
        expect(":");
        items.push_back(expression());
      }
      if (!take(",")) break;
    }
    expect(closing);
    return node(form, opening, std::move(items));
  }

  Expression primary() {
    if (take("(")) {
      Expression inner = expression();
      expect(")");
      return inner;
    }
    if (take("[")) return container(Form::list, "]");
    if (take("{")) return container(Form::map, "}");
    if (take(".")) throw unmodelled(last().offset, "a name with a leading dot");
    if (peek().sort == Token::Sort::sign || peek().sort == Token::Sort::end) throw unexpected("a value");
    const Token& token = tokens_[at_++];
    if (token.sort == Token::Sort::number) return literal(token, number_of(token, false));
    if (token.sort == Token::Sort::string) return literal(token, token.content);
    if (token.text == "true" || token.text == "false") return literal(token, token.text == "true");
    if (token.text == "null") return literal(token, {});
    return take("(") ? expand_macro(node(Form::call, token, arguments({}))) : node(Form::variable, token);
  }

  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

Expression parse(std::string_view text) { return Parser(text).whole(); }

}  // namespace koord::cel
