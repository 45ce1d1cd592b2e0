#include "sim/scenario/mix_search.hpp"

#include <algorithm>
#include <numeric>
#include <queue>
#include <set>

namespace koord::sim {
namespace {

class MixSearch {
 public:
  explicit MixSearch(const MixProblem& problem)
      : problem_(problem), choices_(problem.choices), best_(choices_.least), shortfall_(problem.shortfall_of(best_)) {}

  FoundMix run() {
    improves(problem_.plenty);
    if (const std::optional<FractionalMix> ideal = cheapest_fractional_mix(problem_.rules, choices_)) {
      // The rules do not know of volumes or affinity, which may call for a few nodes of another kind.
      std::vector<double> with_some_of_each = ideal->nodes;
      for (double& nodes : with_some_of_each) nodes += 1 + nodes_in(ideal->nodes) / 20;
      if (!grow_in_proportion(ideal->nodes)) grow_in_proportion(with_some_of_each);
    }
    grow_in_proportion(std::vector<double>(kinds(), 1));
    std::vector<std::size_t> dearest_first(kinds());
    std::iota(dearest_first.begin(), dearest_first.end(), 0);
    std::ranges::stable_sort(dearest_first, std::greater(), [&](std::size_t kind) { return choices_.prices[kind]; });
    for (const std::size_t kind : dearest_first) trim(kind);
    const bool has_seen_all = try_in_order();
    return {best_, has_seen_all};
  }

 private:
  static double nodes_in(const std::vector<double>& nodes) { return std::reduce(nodes.begin(), nodes.end()); }
  std::size_t kinds() const { return choices_.prices.size(); }

  bool meets_rules(const Mix& mix) const {
    return std::ranges::all_of(problem_.rules, [&](const MixRule& rule) { return rule.holds_for(mix); });
  }
  bool could_improve(const Mix& mix) const { return shortfall_ > problem_.lowest || choices_.is_preferred(mix, best_); }

  bool improves(const Mix& mix) {
    tried_.insert(mix);
    const Shortfall shortfall = problem_.shortfall_of(mix);
    if (shortfall > shortfall_ || (shortfall == shortfall_ && !choices_.is_preferred(mix, best_))) return false;
    best_ = mix;
    shortfall_ = shortfall;
    return true;
  }

  /// To the kind that is furthest behind its share. False if all that have one are full.
  bool add_node_by_share(Mix& mix, const std::vector<double>& shares) const {
    std::optional<std::size_t> chosen;
    const auto lead = [&](std::size_t kind) { return (static_cast<double>(mix[kind]) + 0.5) / shares[kind]; };
    for (std::size_t kind = 0; kind < kinds(); ++kind) {
      if (shares[kind] > 1e-6 && mix[kind] < choices_.most[kind] && (!chosen || lead(kind) < lead(*chosen)))
        chosen = kind;
    }
    if (chosen) ++mix[*chosen];
    return chosen.has_value();
  }

  /// From the smallest such mix that meets the rules, in ever longer strides, and then back by halving. Returns whether
  /// it found one that is as good as any.
  bool grow_in_proportion(const std::vector<double>& shares) {
    const auto with_more = [&](Mix mix, std::size_t nodes) {
      while (nodes > 0 && add_node_by_share(mix, shares)) --nodes;
      return mix;
    };
    Mix first = choices_.least;
    while (!meets_rules(first)) {
      if (!add_node_by_share(first, shares)) return false;
    }
    const std::size_t stride = 1 + std::reduce(first.begin(), first.end()) / 50;
    std::size_t fewest = 0, enough = 0;
    for (Mix mix = first; !could_improve(mix) || !improves(mix) || shortfall_ > problem_.lowest;) {
      fewest = enough + 1;
      enough = 2 * enough + stride;
      Mix larger = with_more(first, enough);
      if (!could_improve(mix) || larger == mix) return false;
      mix = std::move(larger);
    }
    halve(fewest, enough, [&](std::size_t nodes) { return with_more(first, nodes); });
    return true;
  }

  /// `mix_with(enough)` is the best so far.
  template <typename MixWith>
  void halve(std::size_t fewest, std::size_t enough, MixWith mix_with) {
    while (fewest < enough) {
      const std::size_t middle = (fewest + enough) / 2;
      const Mix mix = mix_with(middle);
      if (mix == best_ || (meets_rules(mix) && improves(mix))) {
        enough = middle;
      } else {
        fewest = middle + 1;
      }
    }
  }

  void trim(std::size_t kind) {
    const auto with = [&](std::size_t nodes) {
      Mix mix = best_;
      mix[kind] = nodes;
      return mix;
    };
    // The scheduler is greedy, so a few nodes fewer may do where one fewer does not.
    constexpr std::size_t nearby = 3;
    for (std::size_t fewer = 1; fewer <= nearby && choices_.least[kind] + fewer <= best_[kind]; ++fewer) {
      const Mix mix = with(best_[kind] - fewer);
      if (!meets_rules(mix) || !improves(mix)) continue;
      halve(choices_.least[kind], best_[kind], with);
      fewer = 0;
    }
  }

  /// Returns whether it came to the end of those that could be better.
  bool try_in_order() {
    // Each mix comes from one other, by a node of the kind that was added last or of a later one.
    using Entry = std::pair<Mix, std::size_t>;
    const auto is_later = [&](const Entry& left, const Entry& right) {
      return choices_.is_preferred(right.first, left.first);
    };
    std::priority_queue<Entry, std::vector<Entry>, decltype(is_later)> queue(is_later);
    queue.emplace(choices_.least, 0);
    std::size_t patience = problem_.patience;
    const std::size_t most_listed = 2'000'000 / (kinds() + 4);
    for (std::size_t listed = 0; !queue.empty() && could_improve(queue.top().first);) {
      const auto [mix, last_kind] = queue.top();
      queue.pop();
      if (!tried_.contains(mix) && meets_rules(mix)) {
        if (patience == 0) return false;
        --patience;
        improves(mix);
      }
      for (std::size_t kind = last_kind; kind < kinds(); ++kind) {
        Mix larger = mix;
        ++larger[kind];
        if (larger[kind] > choices_.most[kind] || !could_improve(larger) || !may_lead_to_better(larger, kind)) continue;
        queue.emplace(std::move(larger), kind);
        ++listed;
      }
      if (listed > most_listed) return false;
    }
    return true;
  }

  /// Whether more nodes of the kinds from `first_kind` on could meet each rule, at no higher price than the best's.
  bool may_lead_to_better(const Mix& mix, std::size_t first_kind) const {
    const bool has_price_limit = shortfall_ <= problem_.lowest;
    const auto money = static_cast<double>(choices_.price_of(best_) - choices_.price_of(mix));
    return std::ranges::all_of(problem_.rules, [&](const MixRule& rule) {
      double given = 0, by_room = 0, by_money = 0;
      for (std::size_t kind = 0; kind < kinds(); ++kind) {
        given += rule.per_node[kind] * static_cast<double>(mix[kind]);
        if (kind < first_kind) continue;
        by_room += rule.per_node[kind] * static_cast<double>(choices_.most[kind] - mix[kind]);
        const auto price = static_cast<double>(choices_.prices[kind]);
        by_money = std::max(by_money, price > 0 && has_price_limit ? rule.per_node[kind] * money / price : rule.needed);
      }
      return given + std::min(by_room, by_money) >= rule.needed * (1 - 1e-6);
    });
  }

  const MixProblem& problem_;
  const MixChoices& choices_;
  Mix best_;
  Shortfall shortfall_;
  std::set<Mix> tried_{best_};
};

}  // namespace

FoundMix search_mixes(const MixProblem& problem) { return MixSearch(problem).run(); }

}  // namespace koord::sim
