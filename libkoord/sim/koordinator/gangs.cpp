#include "sim/koordinator/gangs.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "sim/koordinator/objects.hpp"

namespace koord::sim {
namespace {

const std::initializer_list<std::string_view> match_policy_words = {"once-satisfied", "only-waiting",
                                                                    "waiting-and-running"};

std::string_view first_of(std::string_view text, std::string_view fallback) { return text.empty() ? fallback : text; }

class GangReader {
 public:
  explicit GangReader(GangTable& table) : table_(table) {}

  void read_pod_group(const kube::CustomObject& object) {
    // The group of the same kind in scheduling.x-k8s.io is another scheduler's.
    if (!object.api_version.starts_with("scheduling.sigs.k8s.io/")) return;
    define(id_of(object.meta.key()), object.meta, "PodGroup",
           object.meta.document.root()["spec"]["minMember"].integer_in(0, INT32_MAX, 0));
  }

  GangId read_pod(const kube::Meta& pod) {
    const std::string_view pod_group = pod.labels["pod-group.scheduling.sigs.k8s.io"];
    const std::string_view name = first_of(first_of(pod_group, pod.labels["pod-group.scheduling.sigs.k8s.io/name"]),
                                           pod.annotations["gang.scheduling.koordinator.sh/name"]);
    if (name.empty()) return no_gang;
    const GangId id = id_of(fmt::format("{}/{}", pod.ns, name));
    table_.gangs[id].exists = true;
    const std::optional<std::int64_t> minimum =
        parse_integer(first_of(pod.labels["pod-group.scheduling.sigs.k8s.io/min-available"],
                               pod.annotations["gang.scheduling.koordinator.sh/min-available"]));
    if (pod_group.empty() && minimum && table_.gangs[id].definition == nullptr) define(id, pod, "Pod", *minimum);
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
    read_annotation(meta, kind, "gang.scheduling.koordinator.sh/groups", [&](const doc::Field& list) {
      for (std::string& name : list.strings()) names.insert(std::move(name));
    });
    const auto [group, is_new] = group_ids_.try_emplace(join(names, ","), table_.groups.size());
    if (is_new) {
      table_.groups.push_back({group->first});
      for (const std::string& name : names) table_.groups.back().gangs.push_back(id_of(name));
    }
    Gang& gang = table_.gangs[id];
    gang = {gang.name, true, &meta, kind, minimum, std::nullopt, group->second};
    const auto* word = std::ranges::find(match_policy_words,
                                         first_of(meta.annotations["gang.scheduling.koordinator.sh/match-policy"],
                                                  meta.annotations["pod-group.scheduling.sigs.k8s.io/match-policy"]));
    if (word != match_policy_words.end()) gang.policy = static_cast<MatchPolicy>(word - match_policy_words.begin());
  }

  GangTable& table_;
  std::map<std::string, std::uint32_t> gang_ids_, group_ids_;
};

}  // namespace

MatchPolicy decode_match_policy(const doc::Field& word) { return MatchPolicy{word.choice(match_policy_words, 0)}; }

GangTable::GangTable(const Catalog& catalog) {
  GangReader reader(*this);
  for (const kube::CustomObject& object : objects_of(catalog, "PodGroup")) reader.read_pod_group(object);
  for (const PodClass& pod_class : catalog.classes()) by_class.push_back(reader.read_pod(*pod_class.meta));
}

}  // namespace koord::sim
