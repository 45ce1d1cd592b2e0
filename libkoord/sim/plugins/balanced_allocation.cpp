// Follows pkg/scheduler/framework/plugins/noderesources/balanced_allocation.go.
#include <cmath>
#include "kube/release/behaviour.hpp"
#include "sim/framework/handle.hpp"
#include "sim/framework/kept_answers.hpp"
#include "sim/framework/kernels.hpp"
#include "sim/plugins/devices/served_resources.hpp"
#include "sim/plugins/resource_scoring.hpp"
#include "sim/plugins/scored_usage.hpp"

namespace koord::sim {
namespace {

/// Each node's balance of cpu and memory as it stands. Working it out for every pod would double the divisions.
class PresentBalance : public SharedState {
 public:
  explicit PresentBalance(World& world) : cluster_(world.cluster()), scores_(world.catalog().padded_node_count()) {
    update(NodeSample(world.catalog().all_nodes()));
  }

  void pod_added(PodId, NodeId node) override { update(node); }
  void pod_removed(PodId, NodeId node) override { update(node); }
  const double* scores() const { return scores_.data(); }

 private:
  void update(NodeId node) {
    one_node_.clear();
    one_node_.add(node / word_bits, Bitset::bit_of(node));
    update(one_node_);
  }

  void update(const NodeSample& nodes) {
    const auto load_of = [&](ResourceId id) {
      return kernels::Load{cluster_.catalog().allocatable(id).real.data(), cluster_.usage(id).real_used.data()};
    };
    kernels::portable.balance(nodes, load_of(resource::cpu), load_of(resource::memory), nullptr, scores_.data());
  }

  const Cluster& cluster_;
  std::vector<double> scores_;
  NodeSample one_node_;
};

class BalancedAllocation : public Plugin {
 public:
  BalancedAllocation(Handle& handle, const std::vector<WeightedResource>& resources)
      : handle_(handle),
        catalog_(handle.catalog()),
        kernels_(kernels::table_for(catalog_)),
        scored_(scorable(resources, catalog_)),
        devices_(handle.world()),
        skips_without_requests_(catalog_.release().has(kube::Behaviour::balance_skips_pods_without_requests)),
        scores_the_change_(catalog_.release().has(kube::Behaviour::balance_scores_the_change)) {}

  Status pre_score(Attempt& attempt, const NodeSample&) override {
    return is_skipped(attempt) ? Status::skip() : Status();
  }

  /// A node's balance is floor((1 - deviation) * 100), where the deviation is the standard deviation of the shares of
  /// its resources that are in use. A share is min(1, used / allocatable). The score is the balance with the pod, or in
  /// later releases floor(50 + (50 + the balance with the pod - the balance without it) / 2).
  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    // A profile that leaves out PreScore gets here with such a pod.
    if (is_skipped(attempt)) return {};
    loads_.clear();
    for (const auto& [id, weight] : scored_) {
      const std::int64_t request = amount_of(attempt.pod_class.wants, id);
      if (request == 0 && id >= resource::first_scalar) continue;
      const auto [allocatable, usage] = devices_.columns(id, scored_usage(handle_.cluster(), attempt, id), sample);
      loads_.push_back({allocatable.real.data(), usage.real_used.data(), static_cast<double>(request)});
    }
    if (loads_.size() == 2 && !catalog_.is_plain()) {
      double* values = scores.overwrite();
      const double* before = scores_the_change_ ? balance_without_pod(sample, values) : nullptr;
      kernels_.balance(sample, loads_[0], loads_[1], before, values);
      return {};
    }
    ask_by_amounts(answers_, attempt, attempt.pod_class.wants, devices_);
    answers_.score(sample, scores, [&](NodeId node) {
      const auto balance = [&](bool with_pod) { return std::trunc((1 - deviation(node, with_pod)) * max_score); };
      return scores_the_change_ ? 50 + std::trunc((50 + balance(true) - balance(false)) / 2) : balance(true);
    });
    return {};
  }

 private:
  bool is_skipped(const Attempt& attempt) const {
    const auto is_requested = [&](const auto& resource) {
      return amount_of(attempt.pod_class.wants, resource.first) != 0;
    };
    return skips_without_requests_ && std::ranges::none_of(scored_, is_requested);
  }

  /// For two loads. The result may be in `spare`.
  const double* balance_without_pod(const NodeSample& sample, double* spare) {
    const auto is_of = [&](const kernels::Load& load, ResourceId id) {
      return load.used == handle_.cluster().usage(id).real_used.data();
    };
    // A script may score during a trial, of which shared state does not hear.
    if (is_of(loads_[0], resource::cpu) && is_of(loads_[1], resource::memory) && !handle_.runs_user_code()) {
      if (present_ == nullptr) present_ = &handle_.world().shared<PresentBalance>();
      return present_->scores();
    }
    kernels_.balance(sample, {loads_[0].allocatable, loads_[0].used}, {loads_[1].allocatable, loads_[1].used}, nullptr,
                     spare);
    return spare;
  }

  double deviation(NodeId node, bool with_pod) {
    shares_.clear();
    double total = 0;
    for (const kernels::Load& load : loads_) {
      if (load.allocatable[node] == 0) continue;
      shares_.push_back(std::min(1.0, (load.used[node] + (with_pod ? load.request : 0)) / load.allocatable[node]));
      total += shares_.back();
    }
    if (shares_.size() < 2) return 0;
    if (shares_.size() == 2) return std::abs((shares_[0] - shares_[1]) / 2);
    const auto count = static_cast<double>(shares_.size());
    const double mean = total / count;
    double squares = 0;
    for (const double share : shares_) squares += (share - mean) * (share - mean);
    return std::sqrt(squares / count);
  }

  Handle& handle_;
  const Catalog& catalog_;
  const kernels::Table& kernels_;
  std::vector<std::pair<ResourceId, std::int64_t>> scored_;
  ScoredDevices devices_;
  bool skips_without_requests_, scores_the_change_;
  const PresentBalance* present_ = nullptr;
  std::vector<kernels::Load> loads_;
  std::vector<double> shares_;
  KeptAnswers answers_{handle_, handle_.cluster().changed_nodes()};
};

PluginFactory configure_balanced_allocation(const doc::Field& args, kube::Notes&) {
  allow_args(args, {"resources"});
  std::set<std::string_view> names;
  for (const doc::Field resource : args["resources"].items()) {
    if (!names.insert(resource["name"].string()).second) resource["name"].fail("is listed twice");
  }
  return with_args<BalancedAllocation>(decode_weighted_resources(args["resources"], 1));
}

}  // namespace

PluginKind balanced_allocation_plugin() {
  return {"NodeResourcesBalancedAllocation", {Point::pre_score, Point::score}, configure_balanced_allocation};
}

}  // namespace koord::sim
