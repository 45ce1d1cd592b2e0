#include "sim/koordinator/objects.hpp"

#include <fmt/core.h>

namespace koord::sim {

const kube::ObjectList<kube::CustomObject>& objects_of(const Catalog& catalog, std::string_view kind) {
  static const kube::ObjectList<kube::CustomObject> none;
  const auto found = catalog.inventory().custom.find(kind);
  return found != catalog.inventory().custom.end() ? found->second : none;
}

Place annotation_place(const kube::Meta& meta, std::string_view kind, std::string_view key) {
  return meta.place(kind, fmt::format("annotation {}", key));
}

void read_annotation(const kube::Meta& meta, std::string_view kind, std::string_view key,
                     const std::function<void(const doc::Field&)>& read) {
  const std::string_view text = meta.annotations[key];
  if (text.empty()) return;
  try {
    read(doc::parse_json(text, "").root());
  } catch (const Error& error) {
    const std::string& field = error.place().field;
    throw Error(error.kind(), fmt::format("{}{}{}", field, field.empty() ? "" : ": ", error.message()),
                annotation_place(meta, kind, key), "");
  }
}

CpuSet decode_cpu_list(const doc::Field& list) {
  std::optional<CpuSet> cpus = CpuSet::parse(list.string(""));
  if (!cpus) list.fail("is not a CPU list such as 0-3,8");
  return std::move(*cpus);
}

std::int64_t decode_amount(const doc::Field& resources, std::string_view name) {
  const doc::Field amount = resources[name];
  if (!amount) return 0;
  if (amount.quantity().is_negative()) amount.fail("may not be negative");
  return kube::scheduler_units(name, amount.quantity());
}

}  // namespace koord::sim
