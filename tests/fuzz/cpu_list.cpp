#include "base/cpu_set.hpp"
#include "target.hpp"

void koord::fuzz::cpu_list(std::string_view bytes) {
  const std::optional<CpuSet> cpus = CpuSet::parse(bytes);
  if (!cpus) return;
  require(CpuSet::parse(cpus->text()) == cpus, "a list reads back");
  require(std::ssize(cpus->members()) == cpus->size(), "the size is the number of members");
  const CpuSet other = CpuSet::parse(bytes.substr(0, bytes.size() / 2)).value_or(CpuSet());
  require(((*cpus - other) | (*cpus & other)) == *cpus, "a difference and an intersection make the whole");
}
