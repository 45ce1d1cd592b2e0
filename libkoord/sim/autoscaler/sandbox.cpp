#include "sim/autoscaler/sandbox.hpp"

#include <unordered_set>

#include "sim/autoscaler/planned_nodes.hpp"
#include "sim/framework/binding_cycle.hpp"

namespace koord::sim {

Sandbox::Sandbox(const World& world, const Config& config)
    : config_(config), scheduler_(world, config, options_, *this) {}

void Sandbox::add_node(NodeId node) {
  world().add_node(node);
  for (const PodId pod : catalog().derived<PlannedNodePods>().of(node)) {
    if (cluster().node_of(pod) == no_node) world().place(pod, node);
  }
}

/// The autoscaler has one set of filters for the pods of every scheduler.
Handle& Sandbox::handle_for(PodId pod) const {
  Handle* own = scheduler_.handle_for(pod);
  return own != nullptr ? *own : scheduler_.first_handle();
}

bool Sandbox::prepare(Handle& handle, Attempt& attempt) {
  rejections_.clear();
  std::vector<std::string_view> limited_by;
  refusal_of_all_ = handle.run_pre_filters(attempt, limited_by);
  return refusal_of_all_.ok();
}

bool Sandbox::passes(Handle& handle, Attempt& attempt, NodeId node) {
  if (!prepare(handle, attempt) || !handle.passes(attempt, node, rejections_, /*with_nominated=*/false)) return false;
  if (!attempt.limit || attempt.limit->test(node)) return true;
  refusal_of_all_ = Status::unresolvable("the pod is tied to other nodes");
  return false;
}

/// Reserve sets aside devices, CPUs and volumes, which the next pod's filters must see.
bool Sandbox::reserve(Handle& handle, Attempt& attempt, NodeId node) {
  world().place(attempt.id, node);
  for (const Handle::Slot& slot : handle.plugins_at(Point::reserve)) {
    refusal_of_all_ = slot.plugin->reserve(attempt, node);
    if (refusal_of_all_.ok()) continue;
    unreserve(handle, attempt, node);
    return false;
  }
  return true;
}

std::optional<std::string> Sandbox::refusal(PodId pod, NodeId node) {
  Attempt attempt = scheduler_.new_attempt(pod);
  if (passes(handle_for(pod), attempt, node)) return std::nullopt;
  return refusal_of_all_.ok() ? status_of(rejections_, node).message : refusal_of_all_.message;
}

bool Sandbox::place_on(PodId pod, NodeId node) {
  Attempt attempt = scheduler_.new_attempt(pod);
  Handle& handle = handle_for(pod);
  return passes(handle, attempt, node) && reserve(handle, attempt, node);
}

NodeId Sandbox::place_on_any(PodId pod, const NodeSet& nodes) {
  Attempt attempt = scheduler_.new_attempt(pod);
  Handle& handle = handle_for(pod);
  if (!prepare(handle, attempt) || nodes.word_count() == 0) return no_node;
  // The word of the start comes twice: first its nodes from the start on, and last those before it.
  const std::uint32_t words = nodes.word_count(), first_word = next_start_ / word_bits;
  const std::uint64_t before_start = Bitset::bit_of(next_start_) - 1;
  // Most pods fit at once, and the others are best shown many nodes at a time.
  for (std::uint32_t step = 0, batch_size = 1; step <= words; batch_size *= 4) {
    lanes_.clear();
    for (; step <= words && lanes_.size() < batch_size; ++step) {
      const std::uint32_t word = (first_word + step) % words;
      std::uint64_t bits = nodes.word(word) & cluster().nodes().word(word);
      if (attempt.limit) bits &= attempt.limit->word(word);
      if (step == 0) bits &= ~before_start;
      if (step == words) bits &= before_start;
      if (bits != 0) lanes_.push_back({word, bits, bits});
    }
    NodeBatch batch(lanes_, rejections_);
    handle.run_filters(attempt, batch);
    for (const NodeBatch::Lane& lane : lanes_) {
      if (lane.passing == 0) continue;
      const NodeId node = lane.word * word_bits + std::countr_zero(lane.passing);
      next_start_ = (node + 1) % catalog().node_count();
      return reserve(handle, attempt, node) ? node : no_node;
    }
  }
  return no_node;
}

/// Follows filterOutSchedulableByPacking in core/podlistprocessor/filter_out_schedulable.go.
std::vector<PodId> Sandbox::place_where_they_fit(std::vector<PodId> pods) {
  std::ranges::stable_sort(pods, std::greater(), [&](PodId pod) { return catalog().class_of(pod).priority; });
  std::unordered_set<ClassId> failed;
  std::vector<PodId> left;
  for (const PodId pod : pods) {
    if (!failed.contains(catalog().class_id(pod)) && place_on_any(pod, cluster().nodes()) != no_node) continue;
    failed.insert(catalog().class_id(pod));
    left.push_back(pod);
  }
  return left;
}

std::string Sandbox::last_failure(std::uint32_t nodes_tried) const {
  if (!refusal_of_all_.ok()) return FitMessage::of_all(nodes_tried, refusal_of_all_.message);
  if (rejections_.empty()) return "it can run on no other node.";
  FitMessage message;
  message.add(rejections_);
  return message.text(nodes_tried);
}

bool Sandbox::last_failed_at(std::string_view plugin) const {
  return std::ranges::count(rejections_, plugin, &Rejection::plugin) > 0;
}

}  // namespace koord::sim
