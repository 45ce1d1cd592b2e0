#include "cel/policy_expression.hpp"

#include <fmt/core.h>

#include "cel/expression.hpp"

namespace koord::cel {

PolicyExpression PolicyExpression::compile(std::string_view text) {
  // cel-go's parser takes 100,000 characters, of up to four bytes each.
  constexpr std::size_t most_bytes = 400'000;
  if (text.size() > most_bytes)
    throw Error::bad_input(fmt::format("CEL: the expression is longer than the limit of {} bytes", most_bytes));
  try {
    return PolicyExpression(std::make_shared<const Expression>(parse(text)));
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::not_modelled) throw;
    return PolicyExpression(std::make_shared<const Expression>(Expression{.value = Value::unknown(error.message())}));
  }
}

Value PolicyExpression::evaluate(const Variables& variables) const {
  try {
    return cel::evaluate(*root_, variables);
  } catch (const Error&) {
    // The API server counts the cost in another way.
    return Value::unknown("it costs too much to work out");
  }
}

}  // namespace koord::cel
