#include "koordinator/hook_annotations.hpp"

#include "base/text.hpp"

namespace koord::koordinator {
namespace {

constexpr std::int64_t least_oom_score = -1000, most_oom_score = 1000;

std::string decode_pci_address(const doc::Field& field) {
  if (!is_pci_address(field.string())) field.fail("is not a PCI address such as 0000:1f:00.0");
  return field.text();
}

}  // namespace

bool is_pci_address(std::string_view text) {
  return std::ranges::count(text, ':') == 2 && text.find_first_not_of("0123456789abcdef:.") == std::string_view::npos;
}

RdmaAllocations RdmaAllocations::decode(const doc::Field& root) {
  RdmaAllocations allocations;
  for (const doc::Field device : root["rdma"].items()) {
    const doc::Field::Children functions = field_of(field_of(device, "extension"), "vfs").items();
    if (functions.empty()) allocations.pci_addresses.push_back(decode_pci_address(field_of(device, "id")));
    for (const doc::Field function : functions) {
      allocations.pci_addresses.push_back(decode_pci_address(field_of(function, "busID")));
    }
  }
  return allocations;
}

OomScoreAdj OomScoreAdj::parse(std::string_view text) {
  const std::optional<std::int64_t> score = parse_integer(text);
  if (score && *score >= least_oom_score && *score <= most_oom_score) return {*score};
  throw Error::bad_input("is not a whole number from -1000 to 1000", {.field = "annotation " + std::string(key)});
}

OomScoreAdjSpec OomScoreAdjSpec::decode(const doc::Field& root) {
  OomScoreAdjSpec spec;
  for (const doc::Field container : root.members()) {
    spec.containers[std::string(container.key())] = container.integer_in(least_oom_score, most_oom_score, 0);
  }
  return spec;
}

}  // namespace koord::koordinator
