#include "sim/scenario/remedy.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/plugins/host_ports.hpp"

namespace koord::sim {
namespace {

/// Turns the filters' reasons for one node into what would have to change, and judges how far that is.
class Adviser {
 public:
  Adviser(PodId pod, NodeId node, const Cluster& cluster)
      : cluster_(cluster), catalog_(cluster.catalog()), pod_(catalog_.class_of(pod)), node_(catalog_.node(node)) {
    remedy.node = node;
  }

  void consider(const Rejection& rejection) {
    const std::size_t before = remedy.needs.size();
    const std::string_view plugin = plugin_ = rejection.plugin;
    if (plugin == "NodeResourcesFit") advise_on_resources(rejection.reason);
    if (plugin == "TaintToleration") advise_on_taints();
    if (plugin == "NodeAffinity") advise_on_labels();
    if (plugin == "NodePorts") advise_on_ports();
    if (plugin == "PodTopologySpread") advise_on_spread();
    if (plugin == "InterPodAffinity") advise_on_neighbours(rejection.reason);
    if (plugin == "NodeUnschedulable" && node_.unschedulable) need("uncordon the node");
    if (remedy.needs.size() == before) need(std::string(rejection.reason));
  }

  Remedy remedy;
  double distance = 0;

 private:
  void need(std::string text, double weight = 1) {
    remedy.needs.push_back({plugin_, std::move(text)});
    distance += weight;
  }

  void advise_on_resources(std::string_view reason) {
    for (const auto [id, request] : pod_.wants) {
      const Allocatable& resource = catalog_.allocatable(id);
      if (reason != (id == resource::pods ? "Too many pods" : "Insufficient " + resource.name)) continue;
      const std::int64_t whole = resource.amount[remedy.node];
      const __int128 lack = __int128{request} - cluster_.usage(id).free[remedy.node];
      if (lack <= 0) continue;
      const std::string amount =
          kube::amount_text(resource.name, static_cast<std::int64_t>(std::min<__int128>(lack, INT64_MAX)));
      const double share = std::min(1.0, static_cast<double>(lack) / static_cast<double>(request));
      if (id == resource::pods) {
        need(fmt::format("needs room for {} more pod{}", amount, lack == 1 ? "" : "s"));
      } else if (request <= whole) {
        need(fmt::format("needs {} more {}", amount, resource.name), 0.5 + share / 2);
      } else {
        const std::string size = whole == 0 ? "none" : kube::amount_text(resource.name, whole) + " in all";
        need(fmt::format("needs {} more {} (the node has {})", amount, resource.name, size), 1 + share);
      }
    }
  }

  void advise_on_taints() {
    for (const kube::Taint& taint : node_.taints) {
      if (taint.forbids() && !kube::tolerates(pod_.spec->tolerations, taint))
        need("add a toleration for " + taint.text());
    }
  }

  std::vector<std::string> unmet_in(const kube::NodeTerm& term) const {
    std::vector<std::string> unmet;
    for (const kube::Requirement& rule : term.expressions) {
      if (!rule.accepts(node_.meta.labels.find(rule.key))) unmet.push_back("needs a label to match " + rule.text());
    }
    for (const kube::Requirement& rule : term.fields) {
      if (!rule.accepts(&node_.meta.name)) unmet.push_back("the pod is tied to " + rule.text());
    }
    return unmet;
  }

  void advise_on_labels() {
    for (const auto& [key, value] : pod_.spec->node_selector) {
      const std::string* own = node_.meta.labels.find(key);
      if (own == nullptr || *own != value) need(fmt::format("needs the label {}={}", key, value));
    }
    const std::optional<kube::NodeSelector>& required = pod_.spec->node_affinity.required;
    if (!required || required->terms.empty()) return;
    const auto nearest = std::ranges::min_element(required->terms, {}, [&](const kube::NodeTerm& term) {
      return term.can_match() ? unmet_in(term).size() : SIZE_MAX;
    });
    // A DaemonSet's pod is of no use on another node.
    constexpr double out_of_reach = 100;
    for (std::string& text : unmet_in(*nearest)) need(std::move(text), nearest->fields.empty() ? 1 : out_of_reach);
  }

  void advise_on_ports() {
    for (const PodId other : cluster_.pods_on(remedy.node)) {
      for_each_host_port(*catalog_.class_of(other).spec, catalog_.release(), [&](const kube::Port& taken) {
        for_each_host_port(*pod_.spec, catalog_.release(), [&](const kube::Port& wanted) {
          if (clash(taken, wanted))
            need(fmt::format("needs host port {}, which {} holds", wanted.host_port, catalog_.pod(other).meta.key()));
        });
      });
    }
  }

  void advise_on_spread() {
    std::vector<std::string> limits;
    bool lacks_label = false;
    for (const kube::SpreadConstraint& constraint : pod_.spec->spread) {
      if (!constraint.is_hard) continue;
      limits.push_back(fmt::format("{} over {}", constraint.max_skew, constraint.topology_key));
      if (node_.meta.labels.find(constraint.topology_key) != nullptr) continue;
      lacks_label = true;
      need("needs the label " + constraint.topology_key);
    }
    if (!lacks_label && !limits.empty()) need("needs a maxSkew above " + join(limits, " or "));
  }

  void advise_on_neighbours(std::string_view reason) {
    if (reason.find("existing pods") != std::string_view::npos)
      return need("a pod near it has an anti-affinity to this one");
    const bool repels = reason.find("anti-affinity") != std::string_view::npos;
    std::vector<std::string> terms;
    for (const kube::AffinityTerm& term : (repels ? pod_.spec->pod_anti_affinity : pod_.spec->pod_affinity).required) {
      terms.push_back(fmt::format("{} in its {}", term.selector.text(), term.topology_key));
    }
    if (!terms.empty())
      need(fmt::format("needs {} pod with {}", repels ? "no" : "a", join(terms, repels ? ", or " : ", and ")));
  }

  const Cluster& cluster_;
  const Catalog& catalog_;
  const PodClass& pod_;
  const kube::Node& node_;
  std::string_view plugin_;
};

}  // namespace

std::vector<Remedy> remedies_for(PodId pod, Scheduler& run, std::size_t most) {
  const Outcome* outcome = run.outcome_of(pod);
  if (outcome == nullptr || outcome->fate != Outcome::Fate::unschedulable) return {};
  Handle& handle = *run.handle_for(pod);
  Attempt attempt = run.new_attempt(pod);
  std::vector<std::string_view> limited_by;
  if (!handle.run_pre_filters(attempt, limited_by).ok()) return {};
  Rejections log;
  handle.run_every_filter(attempt, log);
  std::vector<Rejections> by_word(run.cluster().nodes().word_count());
  for (const Rejection& rejection : log) by_word[rejection.word].push_back(rejection);

  std::vector<std::pair<double, Remedy>> ranked;
  for (const NodeId node : run.catalog().nodes_by_name()) {
    if (!run.cluster().nodes().test(node)) continue;
    Adviser adviser(pod, node, run.cluster());
    for (const Rejection& rejection : by_word[node / word_bits]) {
      if (rejection.covers(node)) adviser.consider(rejection);
    }
    if (adviser.remedy.needs.empty() && attempt.limit && !attempt.limit->test(node)) continue;
    if (adviser.remedy.needs.empty()) return {};
    const auto place = std::ranges::upper_bound(ranked, adviser.distance, {}, &std::pair<double, Remedy>::first);
    ranked.emplace(place, adviser.distance, std::move(adviser.remedy));
    if (ranked.size() > most) ranked.pop_back();
  }
  std::vector<Remedy> remedies;
  for (auto& [distance, remedy] : ranked) remedies.push_back(std::move(remedy));
  return remedies;
}

}  // namespace koord::sim
