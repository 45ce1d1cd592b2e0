// Follows pkg/scheduler/framework/plugins/tainttoleration/taint_toleration.go.
#include <fmt/core.h>

#include "kube/release/behaviour.hpp"
#include "sim/cluster/node_index.hpp"
#include "sim/cluster/per_class.hpp"
#include "sim/framework/handle.hpp"

namespace koord::sim {
namespace {

/// The nodes, grouped by the taints that keep pods away, in the order in which each node has them.
struct TaintLists {
  explicit TaintLists(const Catalog& catalog) : list_of(catalog.node_count()) {
    std::map<std::vector<std::string>, std::uint32_t> numbers;
    for (NodeId node = 0; node < catalog.node_count(); ++node) {
      std::vector<std::string> texts;
      for (const kube::Taint& taint : catalog.node(node).taints) {
        if (taint.forbids()) texts.push_back(taint.text());
      }
      const auto [number, is_new] = numbers.try_emplace(std::move(texts), nodes.size());
      if (is_new) nodes.push_back(catalog.no_nodes());
      list_of[node] = number->second;
      nodes[number->second].set(node);
    }
  }

  std::vector<std::uint32_t> list_of;  // by NodeId
  std::vector<NodeSet> nodes;          // by list
};

class TaintToleration : public Plugin {
 public:
  explicit TaintToleration(Handle& handle)
      : world_(handle.world()),
        cluster_(handle.cluster()),
        index_(handle.catalog().derived<NodeIndex>()),
        forbidding_(handle.catalog()) {
    for (const NodeIndex::Tainted& tainted : index_.taints()) {
      if (!tainted.taint->forbids()) discouraging_.push_back(&tainted);
    }
    if (handle.catalog().release().has(kube::Behaviour::taint_named_in_message)) {
      lists_ = &handle.catalog().derived<TaintLists>();
    }
  }

  bool describe_filter(Attempt&, FilterBasis&) override { return true; }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    if (index_.taints().size() == discouraging_.size() && cluster_.node_changes() == 0) return;
    if (serial_ != attempt.serial) {
      serial_ = attempt.serial;
      const auto find_forbidding = [&] {
        NodeSet nodes = index_.forbidding(attempt.spec().tolerations);
        nodes |= cluster_.newly_forbidding(attempt.spec().tolerations);
        return nodes;
      };
      forbidden_ = &forbidding_.get(attempt.pod_class, find_forbidding, cluster_.node_changes());
    }
    if (lists_ == nullptr) {
      batch.reject(*forbidden_, Code::unresolvable, "node(s) had untolerated taint(s)");
      return;
    }
    for (NodeBatch::Lane& lane : batch.lanes()) reject_by_name(attempt.spec().tolerations, batch, lane);
  }

  /// The number of the node's PreferNoSchedule taints that the pod does not tolerate.
  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    for (const NodeIndex::Tainted* tainted : discouraging_) {
      if (!kube::tolerates(attempt.spec().tolerations, *tainted->taint)) scores.add_to(sample, tainted->nodes, 1);
    }
    return {};
  }

  /// 100 - floor(100 * score / highest)
  Status normalize_score(Attempt&, const NodeSample& sample, Scores& scores) override {
    scores.normalize(sample, /*reverse=*/true);
    return {};
  }

 private:
  /// Each node's reason names the first of its taints that is not tolerated. Those that the run added come last.
  void reject_by_name(const kube::Tolerations& tolerations, NodeBatch& batch, NodeBatch::Lane& lane) {
    while (const std::uint64_t rest = lane.passing & forbidden_->word(lane.word)) {
      const NodeId node = lane.word * word_bits + std::countr_zero(rest);
      const kube::Taint* taint = kube::forbidding_taint(cluster_.catalog().node(node).taints, tolerations);
      const std::uint64_t alike =
          taint != nullptr ? lists_->nodes[lists_->list_of[node]].word(lane.word) : Bitset::bit_of(node);
      if (taint == nullptr) {
        const bool is_cordon = cluster_.cordoned().test(node) && !kube::tolerates(tolerations, kube::cordon_taint());
        taint = is_cordon ? &kube::cordon_taint() : kube::forbidding_taint(kube::lost_node_taints(), tolerations);
      }
      batch.reject(lane, alike, Code::unresolvable, reason_for(*taint));
    }
  }

  std::string_view reason_for(const kube::Taint& taint) {
    const auto [reason, is_new] = reasons_.try_emplace(&taint);
    if (is_new) {
      reason->second = world_.keep(fmt::format("node(s) had untolerated taint {{{}: {}}}", taint.key, taint.value));
    }
    return reason->second;
  }

  World& world_;
  const Cluster& cluster_;
  const NodeIndex& index_;
  std::vector<const NodeIndex::Tainted*> discouraging_;
  PerClass<NodeSet> forbidding_;
  std::uint64_t serial_ = 0;
  const NodeSet* forbidden_ = nullptr;
  /// Null unless the release names taints in its messages.
  const TaintLists* lists_ = nullptr;
  std::unordered_map<const kube::Taint*, std::string_view> reasons_;
};

}  // namespace

PluginKind taint_toleration_plugin() {
  return {.name = "TaintToleration",
          .points = {Point::filter, Point::pre_score, Point::score},
          .configure = without_args<TaintToleration>,
          .without_pre_score = "failed to read \"PreScoreTaintToleration\" from cycleState: not found"};
}

}  // namespace koord::sim
