#pragma once

#include <string>
#include <unordered_map>

#include "sim/framework/handle.hpp"

namespace koord::sim {

/// All that a plugin reads of a pod, as bytes that can be compared.
class Request {
 public:
  Request& add(std::int64_t number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
    return *this;
  }
  Request& add(std::string_view text) {
    add(std::ssize(text)).bytes_.append(text);
    return *this;
  }
  /// For an object that lasts for the run, and does not change.
  Request& add_address(const void* object) { return add(reinterpret_cast<std::intptr_t>(object)); }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// What a plugin's filter and score have said of each node to pods that make the same Request. An answer is kept until
/// its node shows in the log. Nothing is kept of a node on trial, on the plain path, or in a profile that runs scripts.
class KeptAnswers {
 public:
  /// The log must outlive this.
  KeptAnswers(Handle& handle, const ChangeLog& changes) : handle_(handle), changes_(changes) {}

  /// Call one of these in each attempt, before the others. The second is for a pod that is like no other.
  void ask(const Request& request);
  void ask_once() { current_ = nullptr; }

  /// The filter's answer for this node may not hold for this pod, though it makes the same request.
  void forget(NodeId node);
  /// Inside a visit of filter(): this answer may not hold for the next pod.
  void do_not_keep() { may_keep_ = false; }

  /// As NodeBatch::for_each, which only visits the nodes whose answer is not known. An error is never kept.
  template <typename Visit>
  void filter(NodeBatch& batch, Visit visit) {
    for (NodeBatch::Lane& lane : batch.lanes()) filter(batch, lane, lane.passing, visit);
  }
  /// The same for some nodes of one lane, even if the plugin has rejected them already.
  template <typename Visit>
  void filter(NodeBatch& batch, NodeBatch::Lane& lane, std::uint64_t nodes, Visit visit) {
    for_each_bit(lane.word, repeat_verdicts(batch, lane, nodes), [&](NodeId node) {
      reasons_.clear();
      may_keep_ = true;
      visit(node, [&](Code code, std::string_view reason) {
        batch.add_reason(lane, Bitset::bit_of(node), code, reason);
        reasons_.emplace_back(code, reason);
        if (code == Code::error) do_not_keep();
      });
      if (may_keep_) keep_verdict(node);
    });
  }

  /// Sets each score of the sample to `score_of(node)`, which is only called where that is not known.
  template <typename ScoreOf>
  void score(const NodeSample& sample, Scores& scores, ScoreOf score_of) {
    double* values = scores.overwrite();
    Answers* answers = up_to_date_scores();
    if (answers == nullptr) {
      sample.for_each([&](NodeId node) { values[node] = score_of(node); });
      return;
    }
    for (const auto [word, nodes] : sample.words()) {
      for_each_bit(word, nodes & ~answers->scored.word(word),
                   [&](NodeId node) { answers->scores[node] = score_of(node); });
      answers->scored.word(word) |= nodes;
      const std::size_t first = std::size_t{word} * word_bits;
      std::copy_n(&answers->scores[first], word_bits, values + first);
    }
  }

 private:
  using Reasons = std::vector<std::pair<Code, std::string_view>>;
  struct Refusal {
    Reasons reasons;
    NodeSet nodes;
  };
  struct Answers {
    /// The nodes whose verdict is known. Those that are in no refusal have passed.
    NodeSet judged;
    std::vector<Refusal> refusals;
    NodeSet scored;
    std::vector<double> scores;
    ChangeLog::Position judged_at = 0, scored_at = 0;
  };

  /// Null if nothing is to be kept now.
  Answers* usable() const { return handle_.world().is_in_trial() ? nullptr : current_; }
  Answers* up_to_date_scores();
  /// Gives the batch the verdicts that are known, and returns the other nodes.
  std::uint64_t repeat_verdicts(NodeBatch& batch, NodeBatch::Lane& lane, std::uint64_t nodes);
  void keep_verdict(NodeId node);

  Handle& handle_;
  const ChangeLog& changes_;
  std::unordered_map<std::string, Answers> by_request_;
  Answers* current_ = nullptr;
  // Of the node that is being visited.
  Reasons reasons_;
  bool may_keep_ = true;
};

}  // namespace koord::sim
