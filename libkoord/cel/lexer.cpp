#include "cel/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/text.hpp"
#include "cel/expression.hpp"

namespace koord::cel {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_part(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool is_quote(char c) { return c == '"' || c == '\''; }

template <typename Number>
bool read_whole(std::string_view digits, int base, Number& number) {
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  return error == std::errc() && end == digits.data() + digits.size();
}

void append_utf8(std::string& text, std::uint32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((trailing == 0 ? 0 : 0xFF80 >> trailing) | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token next() {
    skip_blanks();
    Token token{.offset = at_};
    if (at_ == text_.size()) return token;
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
      token.sort = Token::Sort::number;
      skip_number();
    } else if (is_word_part(peek()) || is_quote(peek())) {
      read_word_or_string(token);
    } else {
      token.sort = Token::Sort::sign;
      skip_sign();
    }
    token.text = text_.substr(token.offset, at_ - token.offset);
    return token;
  }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

  bool take(std::string_view wanted) {
    if (!text_.substr(at_).starts_with(wanted)) return false;
    at_ += wanted.size();
    return true;
  }

  void skip_blanks() {
    for (;;) {
      at_ = std::min(text_.find_first_not_of(" \t\r\n\f", at_), text_.size());
      if (!take("//")) return;
      at_ = std::min(text_.find('\n', at_), text_.size());
    }
  }

  void skip_number() {
    const bool hexadecimal = take("0x");
    while (is_digit(peek())) ++at_;
    if (!hexadecimal && peek() == '.' && is_digit(peek(1))) ++at_;
    while (is_digit(peek())) ++at_;
    if (!hexadecimal && (take("e") || take("E")) && (peek() == '+' || peek() == '-')) ++at_;
    while (is_word_part(peek())) ++at_;
  }

  void skip_sign() {
    for (const std::string_view pair : {"==", "!=", "<=", ">=", "&&", "||"}) {
      if (take(pair)) return;
    }
    if (peek() == '`') throw unmodelled(at_, "a field name in backquotes");
    if (std::string_view("()[]{}.,?:+-*/%!<>").find(peek()) == std::string_view::npos) {
      const auto character = text_.substr(at_, std::max<std::size_t>(1, utf8_length(text_.substr(at_))));
      throw invalid(at_, fmt::format("unexpected \"{}\"", printable(character)),
                    peek() == '=' ? "did you mean \"==\"?" : "");
    }
    ++at_;
  }

  void read_word_or_string(Token& token) {
    std::string prefix;
    for (; is_word_part(peek()); ++at_) prefix += static_cast<char>(std::tolower(peek()));
    token.sort = Token::Sort::word;
    if (!is_quote(peek())) return;
    if (prefix == "b" || prefix == "br") throw unmodelled(token.offset, "a bytes literal");
    if (!prefix.empty() && prefix != "r") return;

    token.sort = Token::Sort::string;
    const std::string quote(peek(1) == peek() && peek(2) == peek() ? 3 : 1, peek());
    at_ += quote.size();
    while (!take(quote)) {
      if (at_ == text_.size() || (quote.size() == 1 && (peek() == '\n' || peek() == '\r'))) {
        throw invalid(token.offset, "the string is not closed");
      }
      if (prefix.empty() && take("\\")) {
        append_utf8(token.content, read_escape());
      } else if (take("\r\n") || take("\r")) {
        token.content += '\n';
      } else {
        token.content += text_[at_++];
      }
    }
  }

  std::uint32_t read_escape() {
    const std::size_t start = at_ - 1;
    if (const std::size_t i = std::string_view("abfnrtv\"'\\?`").find(peek()); i != std::string_view::npos) {
      ++at_;
      return static_cast<std::uint32_t>("\a\b\f\n\r\t\v\"'\\?`"[i]);
    }
    const std::size_t length = take("x") || take("X") ? 2 : take("u") ? 4 : take("U") ? 8 : 3;
    const bool octal = length == 3;
    const std::string_view digits = text_.substr(at_, length);
    std::uint32_t code = 0;
    if (digits.size() != length || !read_whole(digits, octal ? 8 : 16, code) || code > (octal ? 0xFFU : 0x10FFFFU) ||
        (code >= 0xD800 && code <= 0xDFFF)) {
      throw invalid(start, "bad escape in a string", "write a pattern's backslash as \\\\, or the string as r\"...\"");
    }
    at_ += length;
    return code;
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<Token> tokens_of(std::string_view text) {
  Lexer lexer(text);
  std::vector<Token> tokens{lexer.next()};
  while (tokens.back().sort != Token::Sort::end) tokens.push_back(lexer.next());
  return tokens;
}

Value number_of(const Token& token, bool negative) {
  const bool hexadecimal = token.text.starts_with("0x");
  std::string digits = fmt::format("{}{}", negative ? "-" : "", token.text.substr(hexadecimal ? 2 : 0));
  if (digits.ends_with('u') || digits.ends_with('U')) throw unmodelled(token.offset, "an unsigned integer");
  if (!hexadecimal && digits.find_first_of(".eE") != std::string::npos) {
    if (const auto real = parse_real(digits)) return *real;
  } else if (std::int64_t integer = 0; read_whole(digits, hexadecimal ? 16 : 10, integer)) {
    return integer;
  }
  throw invalid(token.offset, fmt::format("{} is not a number that CEL can hold", token.text),
                Quantity::parse(token.text) ? fmt::format("did you mean quantity(\"{}\")?", token.text) : "");
}

}  // namespace koord::cel
