#include "sim/framework/fit_message.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace koord::sim {

void FitMessage::add(std::string_view reason, std::uint32_t nodes) {
  if (nodes == 0 || reason.empty()) return;
  for (auto& [known, count] : counts_) {
    if (known.size() == reason.size() && (known.data() == reason.data() || known == reason)) {
      count += nodes;
      return;
    }
  }
  counts_.emplace_back(reason, nodes);
}

void FitMessage::add(const Rejections& rejections) {
  for (const Rejection& rejection : rejections) add(rejection.reason, count_bits(rejection.bits));
}

void FitMessage::remove(std::string_view reason) {
  std::erase_if(counts_, [&](const auto& count) { return count.first == reason; });
}

std::string FitMessage::text(std::uint32_t node_count) const {
  std::vector<std::string> parts;
  parts.reserve(counts_.size());
  for (const auto& [reason, count] : counts_) parts.push_back(fmt::format("{} {}", count, reason));
  // As text, as upstream does: "10 x" comes before "2 y".
  std::sort(parts.begin(), parts.end());
  return of_all(node_count, join(parts, ", "));
}

std::vector<std::string_view> FitMessage::reasons() const {
  std::vector<std::string_view> sorted;
  sorted.reserve(counts_.size() + 1);  // PostFilter's is usually added
  for (const auto& [reason, count] : counts_) sorted.push_back(reason);
  std::ranges::sort(sorted);
  return sorted;
}

std::string FitMessage::of_all(std::uint32_t node_count, std::string_view reason) {
  if (reason.empty()) return fmt::format("0/{} nodes are available:", node_count);
  return fmt::format("0/{} nodes are available: {}.", node_count, reason);
}

}  // namespace koord::sim
