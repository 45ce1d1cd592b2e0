#include "sim/report/pools_json.hpp"

#include <cmath>

#include "base/timestamp.hpp"
#include "sim/report/rounding.hpp"
#include "sim/report/run_json.hpp"

namespace koord::sim {
namespace {

void write_money(doc::Writer& out, std::string_view key, std::optional<double> hourly) {
  if (!hourly) {
    out.key(key).null();
    return;
  }
  out.key(key).begin_object(true).member("hourly", in_millionths(*hourly));
  out.member("monthly", in_millionths(*hourly * hours_in_a_month)).end();
}

void write_unless_empty(doc::Writer& out, std::string_view key, std::string_view text) {
  if (text.empty()) {
    out.key(key).null();
  } else {
    out.member(key, text);
  }
}

void write_pool(doc::Writer& out, const PoolResult& pool) {
  out.begin_object().member("name", pool.name).member("min", pool.min).member("max", pool.max);
  if (pool.price) {
    out.member("price", *pool.price);
  } else {
    out.key("price").null();
  }
  out.member("before", pool.before).member("added", pool.added.size()).member("removed", pool.removed);
  out.member("after", pool.after()).array_member("newNodes", pool.added);
  write_pod_keys(out, "forPods", pool.pods);
  out.end();
}

void write_node_verdict(doc::Writer& out, const NodeVerdict& verdict, const ClusterResult& cluster) {
  out.begin_object(true).member("name", cluster.node_name(verdict.node));
  write_unless_empty(out, "pool", verdict.pool != nullptr ? std::string_view(*verdict.pool) : std::string_view());
  out.member("utilizationPercent", in_millionths(100 * verdict.utilization)).member("resource", verdict.resource);
  write_unless_empty(out, "reason", verdict.reason);
  if (verdict.pod != nullptr) out.member("pod", verdict.pod->meta.key());
  if (!verdict.pod_reason.empty()) out.member("podReason", verdict.pod_reason);
  if (!verdict.reason.empty()) out.member("message", verdict.why).member("remedy", verdict.remedy);
  out.end();
}

void write_removal(doc::Writer& out, const Removal& removal, const ClusterResult& cluster) {
  out.key("removable").begin_object();
  for (const auto& [key, nodes] : {std::pair("together", &removal.together), std::pair("later", &removal.later)}) {
    out.key(key).begin_array(true);
    for (const NodeId node : *nodes) out.value(cluster.node_name(node));
    out.end();
  }
  out.key("moves").begin_array();
  for (const Removal::Move& move : removal.moves) {
    out.begin_object(true).member("pod", move.pod->meta.key()).member("from", cluster.node_name(move.from));
    write_unless_empty(out, "to",
                       move.to != no_node ? std::string_view(cluster.node_name(move.to)) : std::string_view());
    out.end();
  }
  out.end();
  write_money(out, "saving", removal.saving);
  out.end();
}

void write_right_sizing(doc::Writer& out, const Shrink::RightSizing& sizing) {
  out.key("rightSizing").begin_object().member("marginPercent", sizing.margin_percent);
  out.member("nodesFreed", sizing.nodes_freed);
  write_money(out, "moneyFreed", sizing.money_freed);
  out.key("containers").begin_array();
  for (const kube::Resize& resize : sizing.resizes) {
    out.begin_object(true).member("workload", resize.workload).member("container", resize.container);
    out.member("pods", resize.pods);
    for (const auto& [key, requests] : {std::pair("before", &resize.before), std::pair("after", &resize.after)}) {
      out.key(key).begin_object(true).member("cpu", (*requests)["cpu"].millis());
      out.member("memory", (*requests)["memory"].units()).end();
    }
    out.end();
  }
  out.end().end();
}

}  // namespace

void write_pools_result(doc::Writer& out, const PoolsResult& pools) {
  out.key("pools").begin_array();
  for (const PoolResult& pool : pools.pools) write_pool(out, pool);
  out.end();
  if (const std::optional<Cost> cost = pools.cost()) {
    out.key("cost").begin_object();
    write_money(out, "before", cost->before);
    write_money(out, "after", cost->after);
    out.member("nodesWithoutPrice", pools.nodes_without_price()).end();
  } else {
    out.key("cost").null();
  }
  if (pools.expander.empty()) return;
  out.key("autoscaler").begin_object(true).member("rules", "cluster-autoscaler 1.34");
  out.member("expander", pools.expander).end();
  out.key("notHelped").begin_array();
  for (const UnhelpedPods& group : pools.unhelped) {
    write_pod_keys(out.begin_object(), "pods", group.pods);
    out.key("pools").begin_object();
    for (std::size_t at = 0; at < group.reasons.size(); ++at) out.member(pools.pools[at].name, group.reasons[at]);
    out.end().end();
  }
  out.end();
}

void write_new_nodes(doc::Writer& out, const NewNodes& nodes) {
  const std::vector<std::string> names = nodes.all_names();
  out.member("kind", "NewNodesResult").member("newNodes", names.size());
  out.array_member("newNodeNames", names).member("everythingFits", nodes.is_enough);
  out.member("noCheaperMix", nodes.is_cheapest);
  if (nodes.lowest_cost()) write_money(out, "lowestCost", nodes.lowest_cost());
  if (nodes.lowest_count()) out.member("fewestNewNodes", *nodes.lowest_count());
  if (!nodes.survived_labels.empty())
    out.array_member("survives", nodes.survived_labels).array_member("lossesNotSurvived", nodes.losses_not_survived);
}

void write_shrink(doc::Writer& out, const Shrink& shrink) {
  out.member("kind", "ShrinkResult").member("now", timestamp_text(shrink.now));
  out.key("nodes").begin_array();
  for (const NodeVerdict& verdict : shrink.verdicts) write_node_verdict(out, verdict, shrink.run.cluster);
  out.end();
  write_removal(out, shrink.removal, shrink.run.cluster);
  if (shrink.right_sizing) write_right_sizing(out, *shrink.right_sizing);
}

}  // namespace koord::sim
