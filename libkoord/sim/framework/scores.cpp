#include "sim/framework/scores.hpp"

#include "sim/cluster/node_index.hpp"
#include "sim/framework/kernels.hpp"

namespace koord::sim {

const kernels::Table& kernels::table_for(const Catalog& catalog) {
  return catalog.is_plain() || avx2() == nullptr ? portable : *avx2();
}

Scores::Scores(const Catalog& catalog) : kernels_(&kernels::table_for(catalog)), values_(catalog.padded_node_count()) {}

void Scores::add_to(const NodeSample& sample, const NodeSet& nodes, double points) {
  if (!sample.intersects(nodes)) return;
  double* values = edit(sample);
  sample.for_each_in(nodes, [&](NodeId node) { values[node] += points; });
}

void Scores::add_to(const NodeSample& sample, const NodeGroup& nodes, double points) {
  if (nodes.as_set() != nullptr) {
    add_to(sample, *nodes.as_set(), points);
    return;
  }
  double* values = edit(sample);
  for (const NodeId node : nodes.nodes()) values[node] += points;
}

Scores::Range Scores::range(const NodeSample& sample) const {
  return uniform_ ? Range{*uniform_, *uniform_} : kernels_->range(sample, values_.data());
}

void Scores::normalize(const NodeSample& sample, bool reverse) {
  const auto [lowest, highest] = range(sample);
  if (highest <= 0) {
    if (reverse) set_all(max_score);
  } else if (lowest == highest) {
    set_all(reverse ? 0 : max_score);
  } else {
    rescale(sample,
            {.factor = max_score, .divisor = highest, .offset = reverse ? max_score : 0, .sign = reverse ? -1.0 : 1.0});
  }
}

void Scores::rescale(const NodeSample& sample, const kernels::Rescale& rule) {
  kernels_->rescale(sample, rule, edit(sample));
}

void Scores::add_weighted(const NodeSample& sample, Scores& other, double weight) {
  if (uniform_ == 0.0 && !other.uniform_ && weight == 1) {
    values_.swap(other.values_);
    uniform_.swap(other.uniform_);
    return;
  }
  if (!other.uniform_) {
    kernels_->add_weighted(sample, other.values(), weight, edit(sample));
    return;
  }
  const double added = *other.uniform_ * weight;
  if (uniform_) {
    *uniform_ += added;
  } else {
    sample.for_each([&](NodeId node) { values_[node] += added; });
  }
}

void Scores::find_best(const NodeSample& sample, NodeSample& best) const {
  const double highest = range(sample).highest;
  best.clear();
  for (const auto [index, bits] : sample.words()) {
    best.add(index, uniform_ ? bits : bits & kernels_->equal(&values_[std::size_t{index} * word_bits], highest));
  }
}

}  // namespace koord::sim
