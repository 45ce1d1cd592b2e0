#include "sim/result/explanation.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace koord::sim {

std::string Remedy::text() const {
  std::vector<std::string_view> texts;
  for (const Need& need : needs) texts.emplace_back(need.text);
  return join(texts, "; ");
}

std::vector<std::unique_ptr<AttemptRecord>> Explanation::read_attempts() const {
  std::vector<std::unique_ptr<AttemptRecord>> attempts;
  for (const RecordStore::Key key : keys) attempts.push_back(std::make_unique<AttemptRecord>(store->get(key)));
  return attempts;
}

const AttemptRecord* deciding_attempt(AttemptRecords attempts) {
  if (attempts.empty()) return nullptr;
  if (attempts.size() > 1 && attempts.back()->took_nominated_node) return attempts[attempts.size() - 2].get();
  return attempts.back().get();
}

std::vector<FilterVerdict> filter_verdicts(const AttemptRecord& record, std::span<const NodeId> nodes) {
  if (record.scanned.word_count() == 0) return {};
  std::vector<Rejections> by_word(record.scanned.word_count());
  for (const Rejection& rejection : record.rejections) by_word[rejection.word].push_back(rejection);
  std::vector<FilterVerdict> verdicts;
  for (const NodeId node : nodes) {
    const Rejections& nearby = by_word[node / word_bits];
    const auto first = std::ranges::find_if(nearby, [&](const Rejection& rejection) { return rejection.covers(node); });
    if (first != nearby.end()) {
      verdicts.push_back({node, first->plugin, status_of(nearby, node)});
    } else if (record.scanned.test(node)) {
      verdicts.push_back({node});
    }
  }
  return verdicts;
}

}  // namespace koord::sim
