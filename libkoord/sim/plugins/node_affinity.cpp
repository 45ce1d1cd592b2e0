// Follows pkg/scheduler/framework/plugins/nodeaffinity/node_affinity.go.
#include "sim/cluster/node_index.hpp"
#include "sim/cluster/per_class.hpp"
#include "sim/framework/handle.hpp"

namespace koord::sim {
namespace {

/// The names that a selector confines a pod to, if each of its terms names nodes.
std::optional<std::vector<std::string_view>> named_nodes(const std::optional<kube::NodeSelector>& required) {
  if (!required || required->terms.empty()) return std::nullopt;
  std::vector<std::string_view> names;
  for (const kube::NodeTerm& term : required->terms) {
    const std::string* name = nullptr;
    bool agrees = true;
    for (const kube::Requirement& field : term.fields) {
      if (field.op != kube::Requirement::Operator::in) continue;
      agrees = agrees && (name == nullptr || *name == field.values.front());
      name = &field.values.front();
    }
    if (name == nullptr) return std::nullopt;
    if (agrees) names.emplace_back(*name);
  }
  return names;
}

class NodeAffinity : public Plugin {
 public:
  NodeAffinity(Handle& handle, const kube::NodeAffinity& added)
      : catalog_(handle.catalog()),
        index_(catalog_.derived<NodeIndex>()),
        selected_by_class_(catalog_),
        preferences_by_class_(catalog_) {
    if (added.required) enforced_ = index_.matching(*added.required);
    add_preferences(added, added_preferences_);
  }

  Status pre_filter(Attempt& attempt) override {
    const kube::PodSpec& spec = attempt.spec();
    selected_ = nullptr;
    if (spec.node_selector.empty() && !spec.node_affinity.required) return enforced_ ? Status() : Status::skip();
    selected_ = &selected_by_class_.get(attempt.pod_class, [&] { return index_.selected_by(spec); });
    const auto names = named_nodes(spec.node_affinity.required);
    if (!names) return {};
    if (names->empty()) return Status::unresolvable("pod affinity terms conflict");
    attempt.limit = catalog_.no_nodes();
    for (const std::string_view name : *names) {
      if (const NodeId node = catalog_.find_node(name); node != no_node) attempt.limit->set(node);
    }
    return {};
  }

  bool describe_filter(Attempt&, FilterBasis&) override { return true; }

  void filter(Attempt&, NodeBatch& batch) override {
    if (enforced_) {
      batch.keep_only(*enforced_, Code::unresolvable, "node(s) didn't match scheduler-enforced node affinity");
    }
    if (selected_ != nullptr) {
      batch.keep_only(*selected_, Code::unresolvable, "node(s) didn't match Pod's node affinity/selector");
    }
  }

  Status pre_score(Attempt& attempt, const NodeSample&) override {
    return added_preferences_.empty() && attempt.spec().node_affinity.preferred.empty() ? Status::skip() : Status();
  }

  /// The sum of the weights of the preferred terms that the node matches.
  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    const Preferences& preferences = preferences_by_class_.get(attempt.pod_class, [&] {
      Preferences all = added_preferences_;
      add_preferences(attempt.spec().node_affinity, all);
      return all;
    });
    for (const auto& [nodes, weight] : preferences) scores.add_to(sample, nodes, weight);
    return {};
  }

  /// floor(100 * score / highest)
  Status normalize_score(Attempt&, const NodeSample& sample, Scores& scores) override {
    scores.normalize(sample);
    return {};
  }

 private:
  using Preferences = std::vector<std::pair<NodeSet, double>>;

  void add_preferences(const kube::NodeAffinity& affinity, Preferences& preferences) const {
    for (const auto& [weight, term] : affinity.preferred) preferences.emplace_back(index_.matching(term), weight);
  }

  const Catalog& catalog_;
  const NodeIndex& index_;
  std::optional<NodeSet> enforced_;
  Preferences added_preferences_;
  PerClass<NodeSet> selected_by_class_;
  PerClass<Preferences> preferences_by_class_;
  const NodeSet* selected_ = nullptr;
};

PluginFactory configure_node_affinity(const doc::Field& args, kube::Notes&) {
  allow_args(args, {"addedAffinity"});
  const kube::NodeAffinity added = kube::NodeAffinity::decode(args["addedAffinity"]);
  // In a pod, such a term only matches no node. Here kube-scheduler refuses it.
  const auto check = [&](const kube::NodeTerm& term) {
    if (term.expressions.empty() || term.can_match()) return;
    args["addedAffinity"].fail("has a value that is no label value, or for Gt or Lt no integer");
  };
  if (added.required) std::ranges::for_each(added.required->terms, check);
  for (const kube::NodeAffinity::Preference& preference : added.preferred) check(preference.term);
  return with_args<NodeAffinity>(added);
}

}  // namespace

PluginKind node_affinity_plugin() {
  return {"NodeAffinity", {Point::pre_filter, Point::filter, Point::pre_score, Point::score}, configure_node_affinity};
}

}  // namespace koord::sim
