#include "sim/framework/kept_answers.hpp"

namespace koord::sim {

void KeptAnswers::ask(const Request& request) {
  const Catalog& catalog = handle_.catalog();
  if (catalog.is_plain() || handle_.runs_user_code()) return;
  auto known = by_request_.find(request.bytes());
  if (known == by_request_.end()) {
    constexpr std::size_t most_requests = 128;
    if (by_request_.size() == most_requests) by_request_.clear();
    known = by_request_.emplace(request.bytes(), Answers{.judged = catalog.no_nodes()}).first;
  }
  current_ = &known->second;
}

void KeptAnswers::forget(NodeId node) {
  if (current_ != nullptr) current_->judged.reset(node);
}

KeptAnswers::Answers* KeptAnswers::up_to_date_scores() {
  Answers* answers = usable();
  if (answers == nullptr) return nullptr;
  if (answers->scores.empty()) {
    answers->scores.resize(handle_.catalog().padded_node_count());
    answers->scored = handle_.catalog().no_nodes();
  }
  changes_.catch_up(answers->scored, answers->scored_at);
  return answers;
}

std::uint64_t KeptAnswers::repeat_verdicts(NodeBatch& batch, NodeBatch::Lane& lane, std::uint64_t nodes) {
  Answers* answers = usable();
  if (answers == nullptr) return nodes;
  changes_.catch_up(answers->judged, answers->judged_at);
  const std::uint64_t judged = answers->judged.word(lane.word);
  for (Refusal& refusal : answers->refusals) {
    std::uint64_t& refused = refusal.nodes.word(lane.word);
    refused &= judged;
    for (const auto& [code, reason] : refusal.reasons) batch.add_reason(lane, refused & nodes, code, reason);
  }
  return nodes & ~judged;
}

void KeptAnswers::keep_verdict(NodeId node) {
  Answers* answers = usable();
  if (answers == nullptr) return;
  if (!reasons_.empty()) {
    // Each costs time for every word of nodes.
    constexpr std::size_t most_refusals = 16;
    std::vector<Refusal>& refusals = answers->refusals;
    const std::size_t at = std::ranges::find(refusals, reasons_, &Refusal::reasons) - refusals.begin();
    if (at == most_refusals) return;
    if (at == refusals.size()) refusals.push_back({reasons_, handle_.catalog().no_nodes()});
    refusals[at].nodes.set(node);
  }
  answers->judged.set(node);
}

}  // namespace koord::sim
