#include "sim/koordinator/gpu_ledger.hpp"

#include "doc/writer.hpp"
#include "sim/koordinator/objects.hpp"

namespace koord::sim {
namespace {

struct RecordedGpus {
  explicit RecordedGpus(const Catalog& catalog) {
    const GpuTable& table = catalog.derived<GpuTable>();
    for (PodId id = 0; id < catalog.pod_count(); ++id) {
      const kube::Pod& pod = catalog.pod(id);
      if (pod.finished || pod.meta.annotations[device_allocated_key].empty()) continue;
      const NodeId node = catalog.find_node(pod.node_name);
      if (node == no_node) continue;
      std::vector<GpuShare>& shares = by_pod[id];
      read_annotation(pod.meta, "Pod", device_allocated_key, [&](const doc::Field& allocated) {
        for (const doc::Field card : allocated["gpu"].items()) {
          const std::optional<std::size_t> position = table.by_node[node].position_of(card["minor"].integer(0));
          if (position) shares.push_back({*position, decode_gpu_amounts(card["resources"])});
        }
      });
    }
  }

  std::map<PodId, std::vector<GpuShare>> by_pod;
};

}  // namespace

GpuLedger::GpuLedger(World& world) : table_(world.catalog().derived<GpuTable>()) {
  for (const NodeGpus& node : table_.by_node) {
    used_.emplace_back(node.cards.size());
    std::vector<GpuAmounts>& free = free_.emplace_back();
    for (const NodeGpus::Card& card : node.cards) free.push_back(card.total);
  }
  const Catalog& catalog = world.catalog();
  for (const auto& [pod, shares] : catalog.derived<RecordedGpus>().by_pod) {
    const NodeId node = world.cluster().node_of(pod);
    if (node == catalog.find_node(catalog.pod(pod).node_name)) give(pod, node, shares);
  }
}

void GpuLedger::give(PodId pod, NodeId node, std::vector<GpuShare> shares) {
  shares_[pod] = std::move(shares);
  shift(pod, node, +1);
}

void GpuLedger::shift(PodId pod, NodeId node, int change) {
  const auto found = shares_.find(pod);
  if (found == shares_.end()) return;
  for (const auto& [position, amounts] : found->second) {
    const GpuAmounts& total = table_.by_node[node].cards[position].total;
    for (std::size_t at = 0; at < amounts.size(); ++at) {
      const __int128 used = used_[node][position][at] += change * amounts[at];
      free_[node][position][at] = used < total[at] ? total[at] - static_cast<std::int64_t>(used) : 0;
    }
  }
}

void GpuLedger::pod_moved(PodId pod, NodeId node, int change) {
  if (change > 0) return;
  shift(pod, node, -1);
  shares_.erase(pod);
}

std::string GpuLedger::annotation_of(PodId pod, NodeId node) const {
  const auto found = shares_.find(pod);
  if (found == shares_.end()) return {};
  return doc::json_text([&](doc::Writer& out) {
    out.begin_object().key("gpu").begin_array();
    for (const auto& [position, amounts] : found->second) {
      const NodeGpus::Card& card = table_.by_node[node].cards[position];
      out.begin_object().member("minor", card.minor).key("resources").begin_object();
      for (std::size_t at = 0; at < amounts.size(); ++at) {
        if (at != gpu_core || amounts[at] > 0)
          out.member(gpu_resource_names[at], Quantity::of_units(amounts[at]).text());
      }
      out.end();
      if (!card.id.empty()) out.member("id", card.id);
      out.end();
    }
    out.end().end();
  });
}

}  // namespace koord::sim
