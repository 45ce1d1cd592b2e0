#include "sim/report/annotations.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/write/encode.hpp"
#include "kube/write/state_list.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view annotation_prefix = "kube-scheduler-simulator.sigs.k8s.io/";

using TextMap = std::map<std::string, std::string, std::less<>>;
using MapsByNode = std::map<std::string_view, TextMap>;

void put_map(doc::Writer& out, const TextMap& map) {
  out.begin_object();
  for (const auto& [key, value] : map) out.member(key, value);
  out.end();
}

std::string json_of(const TextMap& map) {
  return doc::json_text([&](doc::Writer& out) { put_map(out, map); });
}

std::string json_of(const MapsByNode& maps) {
  return doc::json_text([&](doc::Writer& out) {
    out.begin_object();
    for (const auto& [node, map] : maps) put_map(out.key(node), map);
    out.end();
  });
}

/// One attempt's annotations.
class Annotator {
 public:
  Annotator(const AttemptRecord& record, const ClusterResult& cluster) : record_(record), cluster_(cluster) {
    add_calls();
    add_limits();
    add_filters();
    add_scores();
    add_replies();
    put("selected-node", record.chosen != no_node ? cluster.node_name(record.chosen) : "");
    for (const auto& [key, value] : record.custom_results) annotations[key] = value;
  }

  TextMap annotations;

 private:
  void put(std::string_view key, std::string value) {
    annotations[std::string(annotation_prefix) += key] = std::move(value);
  }

  void add_calls() {
    constexpr std::pair<Point, std::string_view> keys[] = {{Point::pre_filter, "prefilter-result-status"},
                                                           {Point::pre_score, "prescore-result"},
                                                           {Point::reserve, "reserve-result"},
                                                           {Point::permit, "permit-result"},
                                                           {Point::pre_bind, "prebind-result"},
                                                           {Point::bind, "bind-result"}};
    TextMap timeouts;
    for (const auto& [point, key] : keys) {
      TextMap results;
      for (const AttemptRecord::Call& call : record_.calls) {
        if (call.point != point) continue;
        results.emplace(call.plugin, call.status.ok()                 ? "success"
                                     : call.status.code == Code::wait ? "wait"
                                                                      : call.status.message);
        if (point == Point::permit) timeouts.emplace(call.plugin, duration_text(call.timeout));
      }
      put(key, json_of(results));
    }
    put("permit-result-timeout", json_of(timeouts));
  }

  void add_limits() {
    std::map<std::string_view, std::set<std::string_view>> limits;
    for (const AttemptRecord::Limit& limit : record_.limits) {
      limit.nodes.for_each([&](NodeId node) { limits[limit.plugin].insert(cluster_.node_name(node)); });
    }
    put("prefilter-result", doc::json_text([&](doc::Writer& out) {
          out.begin_object();
          for (const auto& [plugin, nodes] : limits) out.array_member(plugin, nodes);
          out.end();
        }));
  }

  void add_filters() {
    MapsByNode filters, post_filters;
    const auto post_filter = std::find_if(record_.calls.rbegin(), record_.calls.rend(),
                                          [](const auto& call) { return call.point == Point::post_filter; });
    for (const FilterVerdict& verdict : filter_verdicts(record_, cluster_.nodes_by_name)) {
      const std::string& node = cluster_.node_name(verdict.node);
      if (post_filter != record_.calls.rend() && record_.with_own_status.test(verdict.node)) {
        TextMap& said = post_filters[node];
        if (verdict.node == record_.nominated) said.emplace(post_filter->plugin, "preemption victim");
      }
      if (!record_.scanned.test(verdict.node)) continue;
      for (const std::string_view plugin : record_.filters) {
        filters[node].emplace(plugin, plugin == verdict.plugin ? verdict.status.message : "passed");
        if (plugin == verdict.plugin) break;
      }
    }
    put("filter-result", json_of(filters));
    put("postfilter-result", json_of(post_filters));
  }

  void add_scores() {
    MapsByNode raw, weighted;
    for (const AttemptRecord::PluginScores& plugin : record_.scores) {
      if (std::ranges::count(record_.replies, plugin.plugin, &AttemptRecord::Reply::extender) > 0) continue;
      for (std::size_t at = 0; at < record_.scored.size(); ++at) {
        raw[cluster_.node_name(record_.scored[at])].emplace(plugin.plugin, std::to_string(plugin.raw_at(at)));
        weighted[cluster_.node_name(record_.scored[at])].emplace(plugin.plugin, std::to_string(plugin.weighted_at(at)));
      }
    }
    put("score-result", json_of(raw));
    put("finalscore-result", json_of(weighted));
  }

  void add_replies() {
    if (record_.replies.empty()) return;
    for (const std::string_view verb : {"filter", "prioritize", "preempt", "bind"}) {
      std::map<std::string_view, std::string_view> replies;
      for (const AttemptRecord::Reply& reply : record_.replies) {
        if (reply.verb == verb) replies[reply.extender] = reply.body;
      }
      std::vector<std::string> members;
      for (const auto& [url, body] : replies)
        members.push_back(fmt::format("{}:{}", doc::json_text([&](doc::Writer& out) { out.value(url); }), body));
      put(fmt::format("extender-{}-result", verb), "{" + join(members, ",") + "}");
    }
  }

  const AttemptRecord& record_;
  const ClusterResult& cluster_;
};

kube::Labels annotations_of(const PodResult& pod, const ClusterResult& cluster) {
  kube::Labels all = pod.annotations != nullptr ? *pod.annotations : kube::Labels();
  if (!pod.explanation || pod.explanation->keys.empty()) return all;
  std::deque<std::string> history;
  for (const auto& attempt : pod.explanation->read_attempts()) {
    const TextMap annotations = Annotator(*attempt, cluster).annotations;
    for (const auto& [key, value] : annotations) all.set(key, value);
    history.push_back(json_of(annotations));
  }
  constexpr std::size_t longest_history = 262144;
  while (history.size() > 1 && join(history, ",").size() + 2 > longest_history) history.pop_front();
  all.set(std::string(annotation_prefix) + "result-history", "[" + join(history, ",") + "]");
  return all;
}

}  // namespace

void write_annotated_pods(doc::Writer& out, const RunResult& run) {
  kube::StateList list(out);
  for (const PodResult& pod : run.pods) {
    if (!pod.was_created) continue;
    list.add(*pod.pod, {.node_name = pod.node != no_node ? run.cluster.node_name(pod.node) : "",
                        .annotations = annotations_of(pod, run.cluster),
                        .failure_message = pod.node == no_node ? pod.message : "",
                        .failure_reason = std::string(pod.reason)});
  }
  list.finish();
}

}  // namespace koord::sim
