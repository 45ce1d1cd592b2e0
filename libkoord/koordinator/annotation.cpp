#include "koordinator/annotation.hpp"

#include <fmt/core.h>

#include "doc/read.hpp"
#include "kube/api/resources.hpp"

namespace koord::koordinator {

void read_json(std::string_view text, const std::function<Place()>& place,
               const std::function<void(const doc::Field&)>& read) {
  if (text.empty()) return;
  try {
    read(doc::parse_json(text, "").root());
  } catch (const Error& error) {
    const std::string& path = error.place().field;
    throw Error(error.kind(), path.empty() ? error.message() : fmt::format("{}: {}", path, error.message()), place(),
                "");
  }
}

Place annotation_place(const kube::Meta& meta, std::string_view kind, std::string_view key) {
  return meta.place(kind, fmt::format("annotation {}", key));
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

}  // namespace koord::koordinator
