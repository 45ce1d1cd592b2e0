#pragma once

#include <optional>
#include <span>

#include "sim/cluster/ids.hpp"

namespace koord::sim {

class Catalog;
class NodeGroup;

/// Some nodes, as the words of a NodeSet that are not empty. No word comes twice.
class NodeSample {
 public:
  struct Word {
    std::uint32_t index;
    std::uint64_t bits;
  };

  NodeSample() = default;
  explicit NodeSample(const NodeSet& nodes) {
    for (std::uint32_t index = 0; index < nodes.word_count(); ++index) add(index, nodes.word(index));
  }

  void clear() {
    words_.clear();
    size_ = 0;
  }
  /// Words must come in the order of a scan, which may end in the word where it began.
  void add(std::uint32_t index, std::uint64_t bits) {
    if (bits == 0) return;
    size_ += count_bits(bits);
    if (!words_.empty() && words_.back().index == index) {
      words_.back().bits |= bits;
    } else if (!words_.empty() && words_.front().index == index) {
      words_.front().bits |= bits;
    } else {
      words_.push_back({index, bits});
    }
  }

  std::uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::span<const Word> words() const { return words_; }
  std::vector<NodeId> list() const {
    std::vector<NodeId> nodes;
    nodes.reserve(size_);
    for_each([&](NodeId node) { nodes.push_back(node); });
    return nodes;
  }
  bool contains(NodeId node) const {
    return std::any_of(words_.begin(), words_.end(), [&](Word word) {
      return word.index == node / word_bits && (word.bits & Bitset::bit_of(node)) != 0;
    });
  }
  bool intersects(const NodeSet& nodes) const {
    return std::any_of(words_.begin(), words_.end(), [&](Word word) { return word.bits & nodes.word(word.index); });
  }
  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Word word : words_) for_each_bit(word.index, word.bits, visit);
  }
  template <typename Visit>
  void for_each_in(const NodeSet& nodes, Visit visit) const {
    for (const Word word : words_) for_each_bit(word.index, word.bits & nodes.word(word.index), visit);
  }

 private:
  std::vector<Word> words_;
  std::uint32_t size_ = 0;
};

constexpr double max_score = 100;

namespace kernels {
struct Table;
struct Rescale;
}  // namespace kernels

/// One plugin's scores for a sample. They are whole numbers, held as doubles because vector units divide only those.
/// They start as 0 for all; while all are equal, they cost nothing.
class Scores {
 public:
  explicit Scores(const Catalog& catalog);

  void set_all(double score) { uniform_ = score; }
  const std::optional<double>& uniform() const { return uniform_; }
  double operator[](NodeId node) const { return uniform_ ? *uniform_ : values_[node]; }

  /// By NodeId, for a caller that will set every node of the sample. What other nodes hold means nothing.
  double* overwrite() {
    uniform_.reset();
    return values_.data();
  }
  /// The same, with the scores so far in it.
  double* edit(const NodeSample& sample) {
    if (uniform_) {
      for (const NodeSample::Word word : sample.words()) {
        std::fill_n(&values_[std::size_t{word.index} * word_bits], word_bits, *uniform_);
      }
    }
    return overwrite();
  }
  /// Valid unless uniform.
  const double* values() const { return values_.data(); }

  /// Adds `points` to the score of each of `nodes`.
  void add_to(const NodeSample& sample, const NodeSet& nodes, double points);
  void add_to(const NodeSample& sample, const NodeGroup& nodes, double points);

  struct Range {
    double lowest, highest;
  };
  Range range(const NodeSample& sample) const;
  /// DefaultNormalizeScore of pkg/scheduler/framework/plugins/helper/normalize_score.go: floor(100 * score / highest),
  /// or in reverse 100 minus that. If the highest is 0, the scores stay 0, or in reverse become 100.
  void normalize(const NodeSample& sample, bool reverse = false);
  /// Applies the rule's formula to each score.
  void rescale(const NodeSample& sample, const kernels::Rescale& rule);
  /// Adds other * weight. What `other` holds afterwards means nothing.
  void add_weighted(const NodeSample& sample, Scores& other, double weight);
  /// The nodes with the highest score.
  void find_best(const NodeSample& sample, NodeSample& best) const;

 private:
  const kernels::Table* kernels_;
  std::vector<double> values_;
  std::optional<double> uniform_ = 0;
};

}  // namespace koord::sim
