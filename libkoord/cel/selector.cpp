#include "cel/selector.hpp"

#include <fmt/core.h>

#include <map>

#include "cel/expression.hpp"

namespace koord::cel {
namespace {

Value value_of(const Attribute& attribute) {
  return std::visit([](const auto& value) { return Value(value); }, attribute.value);
}

/// The API server hands a quantity on in its shortest spelling.
Value value_of(const Capacity& capacity) { return Amount::of(capacity.value, capacity.value.text()); }

template <typename Entry>
Value by_domain(const std::vector<Entry>& entries) {
  std::map<std::string, Value::Items> grouped;
  for (const Entry& entry : entries) {
    Value::Items& named = grouped[entry.domain];
    named.emplace_back(entry.name);
    named.push_back(value_of(entry));
  }
  Value::Items domains;
  for (auto& [domain, named] : grouped) {
    domains.emplace_back(domain);
    domains.emplace_back(Kind::map, std::move(named));
  }
  Value map(Kind::map, std::move(domains));
  map.has_every_key = true;
  return map;
}

/// cel-go's words for a result that is no bool.
std::string_view conversion_fault(Kind kind) {
  if (kind == Kind::text) return "unsupported native conversion from string to 'bool'";
  if (kind == Kind::integer) return "unsupported type conversion from 'int' to bool";
  if (kind == Kind::version) return "type conversion error from 'Semver' to 'bool'";
  return "type conversion error";
}

std::string not_a_verdict(Kind kind) {
  return fmt::format("CEL result of type {} could not be converted to bool: {}", name_of(kind), conversion_fault(kind));
}

}  // namespace

Error invalid(std::size_t offset, std::string_view message, std::string hint) {
  return Error::bad_input(fmt::format("CEL, at character {}: {}", offset + 1, message), {}, std::move(hint));
}

Error unmodelled(std::size_t offset, std::string_view construct) {
  return Error::not_modelled(fmt::format("CEL, at character {}: {} is not modelled", offset + 1, construct));
}

Selector Selector::compile(std::string_view text, bool shares_devices) {
  if (text.size() > max_selector_bytes) {
    throw Error::bad_input(fmt::format("CEL: the selector is longer than {} bytes", max_selector_bytes));
  }
  auto root = std::make_shared<const Expression>(parse(text));
  check_types(*root, shares_devices);
  return Selector(std::move(root));
}

tl::expected<bool, std::string> Selector::matches(const Device& device) const {
  const Value fields(Kind::map, {std::string("driver"), device.driver, std::string("allowMultipleAllocations"),
                                 device.allows_multiple_allocations, std::string("attributes"),
                                 by_domain(device.attributes), std::string("capacity"), by_domain(device.capacity)});
  const Value result = evaluate(*root_, {{"device", fields}});
  if (result.kind == Kind::boolean) return result.truth();
  return tl::unexpected(result.failed() ? result.text() : not_a_verdict(result.kind));
}

}  // namespace koord::cel
