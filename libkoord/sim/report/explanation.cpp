#include "sim/report/explanation.hpp"

#include <numeric>

namespace koord::sim {
namespace {

void write_scores(doc::Writer& out, std::string_view key, const AttemptRecord& record, const Catalog& catalog,
                  std::int64_t (AttemptRecord::PluginScores::*score_at)(std::size_t) const) {
  std::vector<std::size_t> by_name(record.scored.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::sort(by_name, {},
                    [&](std::size_t at) -> const std::string& { return catalog.node_name(record.scored[at]); });
  out.key(key).begin_object();
  for (const std::size_t at : by_name) {
    out.key(catalog.node_name(record.scored[at])).begin_object(true);
    for (const AttemptRecord::PluginScores& plugin : record.scores) out.member(plugin.plugin, (plugin.*score_at)(at));
    out.end();
  }
  out.end();
}

void write_changes(doc::Writer& out, const Outcome& outcome, const Catalog& catalog) {
  const auto has_changes = [](const auto& attempt) { return !attempt->changes.empty(); };
  if (std::ranges::none_of(outcome.attempts, has_changes)) return;
  out.key("changes").begin_array();
  for (const auto& attempt : outcome.attempts) {
    for (const AttemptRecord::Change& change : attempt->changes) {
      out.begin_object(true).member("point", change.point).member("plugin", change.plugin);
      if (change.node != no_node) out.member("node", catalog.node_name(change.node));
      change.own ? out.member("own", *change.own) : out.key("own").null();
      out.member("changed", change.changed).end();
    }
  }
  out.end();
}

}  // namespace

const AttemptRecord* telling_attempt(const Outcome& outcome) {
  const auto& attempts = outcome.attempts;
  if (attempts.empty()) return nullptr;
  return attempts[attempts.size() - (attempts.size() > 1 && attempts.back()->took_nominated_node ? 2 : 1)].get();
}

std::vector<NodeVerdict> verdicts_of(const AttemptRecord& record, const Catalog& catalog) {
  if (record.scanned.word_count() == 0) return {};
  std::vector<Rejections> by_word(record.scanned.word_count());
  for (const Rejection& rejection : record.rejections) by_word[rejection.word].push_back(rejection);
  std::vector<NodeVerdict> verdicts;
  for (const NodeId node : catalog.nodes_by_name()) {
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

std::vector<std::size_t> ranked_nodes(const AttemptRecord& record, const Catalog& catalog) {
  std::vector<std::size_t> ranked(record.scored.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::ranges::sort(ranked, {}, [&](std::size_t at) {
    const NodeId node = record.scored[at];
    return std::tuple(-record.total_at(at), node != record.chosen, std::string_view(catalog.node_name(node)));
  });
  return ranked;
}

std::string readable_message(std::string message) {
  for (const std::string_view chatter : {"no new claims to deallocate, ", "still not schedulable, "}) {
    if (const std::size_t at = message.find(chatter); at != std::string::npos) message.erase(at, chatter.size());
  }
  if (message.ends_with(". not found")) message.resize(message.rfind(" not found"));
  return message;
}

void write_explanation(doc::Writer& out, const Outcome& outcome, const Catalog& catalog) {
  static const AttemptRecord untried;
  const AttemptRecord* told = telling_attempt(outcome);
  const AttemptRecord& record = told != nullptr ? *told : untried;
  out.key("filters").begin_object();
  for (const NodeVerdict& verdict : verdicts_of(record, catalog)) {
    out.key(catalog.node_name(verdict.node)).begin_object(true);
    if (!verdict.plugin.empty()) out.member(verdict.plugin, verdict.status.message);
    out.end();
  }
  out.end();
  write_scores(out, "scores", record, catalog, &AttemptRecord::PluginScores::weighted_at);
  write_scores(out, "rawScores", record, catalog, &AttemptRecord::PluginScores::raw_at);
  std::vector<std::string_view> tied;
  for (const NodeId node : record.tied) tied.emplace_back(catalog.node_name(node));
  std::ranges::sort(tied);
  out.array_member("tied", tied);
  write_changes(out, outcome, catalog);
  if (told == nullptr || outcome.attempts.back()->custom_results.empty()) return;
  out.key("customResults").begin_object();
  for (const auto& [key, value] : outcome.attempts.back()->custom_results) out.member(key, value);
  out.end();
}

}  // namespace koord::sim
