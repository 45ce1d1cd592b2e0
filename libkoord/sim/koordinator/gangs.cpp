// Follows Koordinator's pkg/scheduler/plugins/coscheduling/core/gang.go and gang_cache.go.
#include "sim/koordinator/gangs.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "sim/koordinator/objects.hpp"

namespace koord::sim {
namespace {

class GangReader {
 public:
  explicit GangReader(GangTable& table) : table_(table) {}

  void read_pod_group(const kube::CustomObject& object) {
    if (const std::optional<std::int64_t> minimum = koordinator::min_member_of(object)) {
      define(id_of(object.meta.key()), object.meta, "PodGroup", *minimum);
    }
  }

  GangId read_pod(const kube::Meta& pod) {
    const koordinator::GangMembership membership = koordinator::GangMembership::of(pod);
    if (membership.name.empty()) return no_gang;
    const GangId id = id_of(fmt::format("{}/{}", pod.ns, membership.name));
    table_.gangs[id].exists = true;
    if (membership.min_available && table_.gangs[id].definition == nullptr)
      define(id, pod, "Pod", *membership.min_available);
    return id;
  }

 private:
  GangId id_of(const std::string& name) {
    const auto [at, is_new] = gang_ids_.try_emplace(name, table_.gangs.size());
    if (is_new) table_.gangs.push_back({name});
    return at->second;
  }

  void define(GangId id, const kube::Meta& meta, std::string_view kind, std::int64_t minimum) {
    std::set<std::string> names{table_.gangs[id].name};
    if (const auto others = koordinator::read_annotation<koordinator::GangGroups>(meta, kind)) {
      names.insert(others->names.begin(), others->names.end());
    }
    const auto [group, is_new] = group_ids_.try_emplace(join(names, ","), table_.groups.size());
    if (is_new) {
      table_.groups.push_back({group->first});
      for (const std::string& name : names) table_.groups.back().gangs.push_back(id_of(name));
    }
    Gang& gang = table_.gangs[id];
    gang = {gang.name, true, &meta, kind, minimum, koordinator::gang_match_policy_of(meta), group->second};
  }

  GangTable& table_;
  std::map<std::string, std::uint32_t> gang_ids_, group_ids_;
};

}  // namespace

GangTable::GangTable(const Catalog& catalog) {
  GangReader reader(*this);
  for (const kube::CustomObject& object : objects_of(catalog, "PodGroup")) reader.read_pod_group(object);
  for (const PodClass& pod_class : catalog.classes()) by_class.push_back(reader.read_pod(*pod_class.meta));
}

}  // namespace koord::sim
