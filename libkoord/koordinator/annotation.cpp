#include "koordinator/annotation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "doc/input.hpp"
#include "doc/json_parser.hpp"
#include "kube/api/resources.hpp"

namespace koord::koordinator {

void read_json(std::string_view text, const std::function<Place()>& place,
               const std::function<void(const doc::Field&)>& read) {
  if (text.empty()) return;
  // A container runtime waits for this, and setting up a parser costs more than using it.
  thread_local doc::JsonParser parser("", {});
  thread_local std::string padded;
  try {
    padded.assign(text).append(doc::Input::padding, ' ');
    const doc::Value root = parser.parse({padded.data(), text.size()}, 1);
    const doc::Origin origin{.root = &root};
    read(doc::Field(origin));
  } catch (const Error& error) {
    const std::string& path = error.place().field;
    throw Error(error.kind(), path.empty() ? error.message() : fmt::format("{}: {}", path, error.message()), place(),
                "");
  }
}

Place annotation_place(const kube::Meta& meta, std::string_view kind, std::string_view key) {
  return meta.place(kind, fmt::format("annotation {}", key));
}

doc::Field field_of(const doc::Field& object, std::string_view name) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  doc::Field found = object[name];
  for (const doc::Field member : object.members()) {
    if (std::ranges::equal(member.key(), name, {}, lower, lower)) found = member;
  }
  return found;
}

CpuSet decode_cpu_list(const doc::Field& list) {
  std::optional<CpuSet> cpus = CpuSet::parse(list.string(""));
  if (!cpus) list.fail("is not a CPU list such as 0-3,8");
  return std::move(*cpus);
}

std::optional<std::int64_t> decode_amount(const doc::Field& resources, std::string_view name) {
  const doc::Field amount = resources[name];
  if (!amount) return std::nullopt;
  if (amount.quantity().is_negative()) amount.fail("may not be negative");
  return kube::scheduler_units(name, amount.quantity());
}

NamedAmounts decode_amounts(const doc::Field& resources) {
  NamedAmounts amounts;
  for (const doc::Field amount : resources.members()) {
    if (const auto value = decode_amount(resources, amount.key())) amounts.emplace(amount.key(), *value);
  }
  return amounts;
}

std::string exact_amount_text(std::string_view name, std::int64_t amount) {
  return (name == "cpu" ? Quantity::of_millis(amount) : Quantity::of_units(amount)).text();
}

}  // namespace koord::koordinator
