#include "hook/report/ranking.hpp"

#include <thread>

#include "base/table.hpp"
#include "base/text.hpp"
#include "hook/apply/state.hpp"

namespace koord::hook {
namespace {

/// By the cgroup of the pod.
std::map<std::string, Effects> read_all_effects(const TargetNode& target) {
  std::map<std::string, Effects> all;
  for (const std::string& cgroup : target.pod_cgroups()) all[cgroup] = read_pod_effects(target, cgroup);
  return all;
}

std::map<std::string, Effects> measure_effects(const TargetNode& target, Duration interval) {
  if (interval == Duration::zero()) return read_all_effects(target);
  std::map<std::string, Effects> earlier = read_all_effects(target);
  std::this_thread::sleep_for(interval);
  std::map<std::string, Effects> later = read_all_effects(target);
  for (auto& [pod_cgroup, effects] : later) {
    for (auto& [cgroup, effect] : effects) effect = effect.since(earlier[pod_cgroup][cgroup]);
  }
  return later;
}

/// The journal also names the pods that nothing else does.
void add_journal(const Journal& journal, std::map<std::string, RankedPod>& pod_at) {
  for (const auto& [where, entry] : journal) {
    auto pod = pod_at.find(where.cgroup);
    if (pod == pod_at.end()) pod = pod_at.find(where.cgroup.substr(0, where.cgroup.rfind('/')));
    if (pod == pod_at.end() || entry.subject.pod.empty()) continue;
    pod->second.name = entry.subject.pod;
    pod->second.hooks.insert(entry.hook);
  }
}

bool is_worse_off(const RankedPod& left, const RankedPod& right) {
  const auto harm = [](const Effect& effect) {
    return std::tuple(effect.oom_kills.value_or(0), effect.worst_percent(),
                      effect.throttling ? effect.throttling->microseconds : 0);
  };
  return harm(left.effect) != harm(right.effect) ? harm(left.effect) > harm(right.effect) : left.name < right.name;
}

}  // namespace

std::vector<RankedPod> rank_pods(const ObservedNode& node, Duration interval) {
  if (interval < Duration::zero() || interval > std::chrono::hours(1)) {
    throw Error::bad_input("--interval must be from 0 to 1h");
  }
  const TargetNode& target = node.target;
  target.require_kubepods();
  std::map<std::string, RankedPod> pod_at;
  for (const auto& [cgroup, effects] : measure_effects(target, interval)) {
    pod_at[cgroup] = {.name = cgroup.substr(cgroup.rfind('/') + 1),
                      .cgroup = cgroup,
                      .effect = whole_pod_effect(target, cgroup, effects)};
  }
  add_journal(read_journal(target.paths), pod_at);
  for (const Pod& pod : node.running_pods()) {
    const auto found = pod_at.find(cgroup_of(pod, target.layout));
    if (found == pod_at.end()) continue;
    found->second.name = pod.full_name();
    if (node.is_listed(pod)) found->second.qos = name_of(pod.qos);
    if (interval == Duration::zero()) add_kills_in_status(pod.containers, found->second.effect);
  }

  const PausedPods paused = read_paused_pods(target.paths);
  std::vector<RankedPod> pods;
  for (auto& [cgroup, pod] : pod_at) {
    pod.is_paused = paused.contains(pod.name);
    pods.push_back(std::move(pod));
  }
  std::ranges::stable_sort(pods, is_worse_off);
  return pods;
}

void write_ranking_table(Output& out, const std::vector<RankedPod>& pods) {
  Table table(
      {"POD", "QOS", "OOM-KILLS", "THROTTLED", "FOR", "CPU-PRESSURE", "MEMORY-PRESSURE", "IO-PRESSURE", "HOOKS"});
  for (const RankedPod& pod : pods) {
    const Effect& effect = pod.effect;
    const std::optional<Effect::Throttling>& throttling = effect.throttling;
    table.add({pod.name + (pod.is_paused ? " (paused)" : ""),
               pod.qos.empty() ? "-" : pod.qos,
               {effect.oom_kills ? std::to_string(*effect.oom_kills) : "-",
                effect.oom_kills.value_or(0) > 0 ? Colour::red : Colour::none},
               throttling ? percent_text(throttling->percent()) : "-",
               throttling ? throttled_time_text(*throttling) : "-",
               percent_text(effect.cpu_pressure),
               percent_text(effect.memory_pressure),
               percent_text(effect.io_pressure),
               pod.hooks.empty() ? "-" : join(pod.hooks, ",")});
  }
  table.write(out);
}

void write_ranking_json(Output& out, const std::vector<RankedPod>& pods) {
  const std::unique_ptr<doc::Writer> json = doc::json_writer(out);
  json->begin_object().member("apiVersion", doc::api_version).key("pods").begin_array();
  for (const RankedPod& pod : pods) {
    json->begin_object().member("name", pod.name).member("cgroup", pod.cgroup);
    if (!pod.qos.empty()) json->member("qos", pod.qos);
    json->member("paused", pod.is_paused).array_member("gates", pod.hooks);
    pod.effect.write_members(*json);
    json->end();
  }
  json->end().end();
}

}  // namespace koord::hook
