#include "sim/cluster/node_index.hpp"

#include "sim/cluster/limits.hpp"

namespace koord::sim {

void NodeGroup::add(NodeId node, std::uint32_t node_count) {
  list_.push_back(node);
  if (set_.word_count() > 0) {
    set_.set(node);
    return;
  }
  // Setting one bit costs about as much as joining four words.
  if (list_.size() <= 4 + node_count / (4 * word_bits)) return;
  set_ = NodeSet(node_count);
  for (const NodeId member : list_) set_.set(member);
}

void NodeGroup::add_to(NodeSet& set) const {
  if (set_.word_count() > 0) {
    set |= set_;
  } else {
    for (const NodeId node : list_) set.set(node);
  }
}

DomainId Topology::find(std::string_view value) const {
  return by_value.find(Hash().add(value).value(), [&](DomainId id) { return *values[id] == value; })
      .value_or(no_domain);
}

NodeIndex::NodeIndex(const Catalog& catalog) : catalog_(catalog), cordoned_(catalog.no_nodes()) {
  HashIndex index;
  for (NodeId id = 0; id < catalog.node_count(); ++id) {
    if (catalog.node(id).unschedulable) cordoned_.set(id);
    for (const kube::Taint& taint : catalog.node(id).taints) {
      const std::uint64_t hash = Hash().add(taint.key).add(taint.value).value();
      auto at = index.find(hash, [&](std::uint32_t known) { return *taints_[known].taint == taint; });
      if (!at) {
        at = taints_.size();
        index.add(hash, *at);
        taints_.push_back({&taint});
      }
      taints_[*at].nodes.add(id, catalog.node_count());
    }
  }
}

const Topology& NodeIndex::topology(std::string_view key) const {
  const std::scoped_lock lock(mutex_);
  if (const auto known = topologies_.find(key); known != topologies_.end()) return known->second;
  label_key_limit.enforce((topologies_.size() + 1) * catalog_.node_count());
  Topology made{.key = std::string(key), .labelled = catalog_.no_nodes()};
  made.domain_of.resize(catalog_.padded_node_count(), no_domain);
  for (NodeId id = 0; id < catalog_.node_count(); ++id) {
    const std::string* value = catalog_.node(id).meta.labels.find(key);
    if (value == nullptr) continue;
    DomainId domain = made.find(*value);
    if (domain == no_domain) {
      domain = made.domains.size();
      made.by_value.add(Hash().add(*value).value(), domain);
      made.domains.emplace_back();
      made.values.push_back(value);
    }
    made.domain_of[id] = domain;
    made.domains[domain].add(id, catalog_.node_count());
    made.labelled.set(id);
  }
  return topologies_.emplace(key, std::move(made)).first->second;
}

const Topology& NodeIndex::single_nodes() const {
  const std::scoped_lock lock(mutex_);
  if (single_nodes_) return *single_nodes_;
  Topology& made = single_nodes_.emplace(Topology{.labelled = catalog_.all_nodes()});
  made.domain_of.resize(catalog_.padded_node_count(), no_domain);
  made.domains.resize(catalog_.node_count());
  for (NodeId id = 0; id < catalog_.node_count(); ++id) {
    made.domain_of[id] = id;
    made.domains[id].add(id, catalog_.node_count());
    made.values.push_back(&catalog_.node_name(id));
  }
  return made;
}

template <typename Test>
NodeSet NodeIndex::walk(Test test) const {
  NodeSet nodes = catalog_.no_nodes();
  for (NodeId id = 0; id < catalog_.node_count(); ++id) {
    if (test(catalog_.node(id))) nodes.set(id);
  }
  return nodes;
}

void NodeIndex::narrow(NodeSet& nodes, const kube::Requirement& requirement) const {
  using enum kube::Requirement::Operator;
  const Topology& labels = topology(requirement.key);
  NodeSet named = catalog_.no_nodes();
  if (requirement.op == in || requirement.op == not_in) {
    for (const std::string& value : requirement.values) {
      if (const DomainId domain = labels.find(value); domain != no_domain) labels.domains[domain].add_to(named);
    }
  } else if (requirement.op == exists || requirement.op == does_not_exist) {
    named = labels.labelled;
  } else {
    for (DomainId domain = 0; domain < labels.domains.size(); ++domain) {
      if (requirement.accepts(labels.values[domain])) labels.domains[domain].add_to(named);
    }
  }
  if (requirement.op == not_in || requirement.op == does_not_exist) {
    nodes -= named;
  } else {
    nodes &= named;
  }
}

NodeSet NodeIndex::matching(const kube::LabelSelector& selector) const {
  if (catalog_.is_plain()) return walk([&](const kube::Node& node) { return selector.matches(node.meta.labels); });
  NodeSet nodes = selector.is_null ? catalog_.no_nodes() : catalog_.all_nodes();
  for (const kube::Requirement& requirement : selector.requirements) narrow(nodes, requirement);
  return nodes;
}

NodeSet NodeIndex::matching(const kube::NodeTerm& term) const {
  if (catalog_.is_plain()) {
    return walk([&](const kube::Node& node) { return term.matches(node.meta.name, node.meta.labels); });
  }
  if (!term.can_match()) return catalog_.no_nodes();
  NodeSet nodes = catalog_.all_nodes();
  for (const kube::Requirement& requirement : term.expressions) narrow(nodes, requirement);
  for (const kube::Requirement& field : term.fields) {
    const NodeId named = catalog_.find_node(field.values.front());
    const bool was_in = named != no_node && nodes.test(named);
    if (field.op == kube::Requirement::Operator::in) {
      nodes.clear();
      if (was_in) nodes.set(named);
    } else if (was_in) {
      nodes.reset(named);
    }
  }
  return nodes;
}

NodeSet NodeIndex::matching(const kube::NodeSelector& selector) const {
  NodeSet nodes = catalog_.no_nodes();
  for (const kube::NodeTerm& term : selector.terms) nodes |= matching(term);
  return nodes;
}

NodeSet NodeIndex::selected_by(const kube::PodSpec& spec) const {
  if (catalog_.is_plain()) {
    return walk([&](const kube::Node& node) { return spec.selects_node(node.meta.name, node.meta.labels); });
  }
  NodeSet nodes = spec.node_affinity.required ? matching(*spec.node_affinity.required) : catalog_.all_nodes();
  for (const auto& [key, value] : spec.node_selector) narrow(nodes, {.key = key, .values = {value}});
  return nodes;
}

NodeSet NodeIndex::forbidding(const kube::Tolerations& tolerations) const {
  if (catalog_.is_plain()) {
    return walk([&](const kube::Node& node) { return kube::forbidding_taint(node.taints, tolerations) != nullptr; });
  }
  NodeSet nodes = catalog_.no_nodes();
  for (const auto& [taint, group] : taints_) {
    if (taint->forbids() && !kube::tolerates(tolerations, *taint)) group.add_to(nodes);
  }
  return nodes;
}

}  // namespace koord::sim
