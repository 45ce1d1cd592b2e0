#include "health/monitor/taint_limit.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace koord::health {

TaintLimit TaintLimit::parse(std::string_view text) {
  TaintLimit limit;
  text = trim(text);
  limit.is_percentage_ = text.ends_with('%');
  if (limit.is_percentage_) text.remove_suffix(1);
  const std::optional<std::int64_t> amount = parse_integer(trim(text));
  if (!amount || *amount < 0 || (limit.is_percentage_ && *amount > 100)) {
    throw Error::bad_input("must be a number of nodes, or a whole percentage up to 100%", {.field = "--max-tainted"},
                           "write it like 3 or 20%");
  }
  limit.amount_ = *amount;
  return limit;
}

std::int64_t TaintLimit::of(std::int64_t nodes) const {
  if (!is_percentage_ || amount_ == 0) return amount_;
  return std::max<std::int64_t>(nodes * amount_ / 100, 1);
}

}  // namespace koord::health
