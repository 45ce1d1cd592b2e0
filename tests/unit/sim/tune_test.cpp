#include <doctest/doctest.h>

#include <cmath>

#include "base/hash.hpp"
#include "doc/read.hpp"
#include "sim/config/config.hpp"
#include "sim/tune/comparison.hpp"
#include "sim/tune/proposals.hpp"
#include "sim/tune/search.hpp"
#include "sim/tune/statistics.hpp"
#include "whole_space.hpp"

namespace koord::sim::tuning {
namespace {

Config config_from(const doc::Document& document) {
  kube::Notes notes;
  return decode_config(document.root(), {}, notes);
}

Config config_with_profile(const std::string& profile) {
  return config_from(doc::parse(
      "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\nprofiles: [" + profile + "]",
      "start.yaml"));
}

SearchSpace default_space() {
  return whole_space(config_with_profile(""), {"NodeResourcesFit", "NodeResourcesBalancedAllocation"});
}

/// A merit is noise from 0 to 1, plus `reward` if NodeResourcesFit packs. Each trial has a level of its own too.
class NoisyRunner : public Runner {
 public:
  NoisyRunner(std::uint64_t seed, double reward) : seed_(seed), reward_(reward) {}

  Measurement run(const Settings& settings, std::size_t trial) const override {
    Hash hash = Hash().add(seed_).add(trial);
    const auto level = static_cast<double>(hash.value() % 100);
    for (const Setting& setting : settings) {
      if (const auto* weight = std::get_if<std::int64_t>(&setting)) hash.add(*weight);
      if (const auto* strategy = std::get_if<Strategy>(&setting)) {
        hash.add(name_of(strategy->type));
        for (const ShapePoint point : strategy->shape) hash.add(point.utilization).add(point.score);
      }
      if (const auto* resources = std::get_if<Resources>(&setting)) {
        for (const ScoredResource& resource : *resources) hash.add(resource.name).add(resource.weight);
      }
    }
    const bool packs = std::get<Strategy>(settings[1]).type == Strategy::Type::most_allocated;
    const double merit = level + static_cast<double>(hash.value() % 1000) / 1000 + (packs ? reward_ : 0);
    return {.figure = merit, .merit = merit};
  }
  void plan_more_nodes(const SparesRanOut&) override {}

 private:
  std::uint64_t seed_;
  double reward_;
};

/// A plan needs an input only for its name.
struct NamedInput : TrialInput {
  NamedInput() : TrialInput("") {}
  const Catalog& catalog() const override { throw std::logic_error("there is no catalog"); }
  RunOptions options(std::uint64_t) const override { return {}; }
  Measurement run(const Config&, RunOptions, bool) const override { return {}; }
  void plan_more_nodes(const SparesRanOut&) override {}
  bool place_afresh() override { return false; }
};

struct Tuned {
  BestFound best;
  Tuning report;
};

Tuned tune_noise(const SearchSpace& space, std::uint64_t seed, double reward, std::size_t runs) {
  NoisyRunner searched(2 * seed, reward), reported(2 * seed + 1, reward);
  Ledger ledger(searched, Budget(runs), {});
  Tuned tuned{search({space}, ledger, seed, [](double) {})};
  constexpr std::size_t pairs = 12;
  Ledger fresh(reported, Budget(2 * pairs), {});
  REQUIRE(fresh.measure(std::vector{space.start, tuned.best.settings}, {0, pairs}));
  compare_with_start({space}, tuned.best.settings, fresh, {{std::make_shared<NamedInput>()}}, pairs, tuned.report);
  return tuned;
}

TEST_CASE("the margin of a paired change is Student's, at 99%") {
  const auto quantile = [](std::size_t count) {
    std::vector<double> start(count, 5), tuned(count, 7);
    tuned.front() = 9;
    const PairedFigure figure = paired(start, tuned);
    return figure.margin / standard_error(figure.change);
  };
  CHECK(std::abs(quantile(5) - 4.604) < 0.003);
  CHECK(std::abs(quantile(12) - 3.106) < 0.003);
  CHECK(std::abs(quantile(31) - 2.750) < 0.003);
  const PairedFigure figure = paired(std::vector{10.0, 50.0, 90.0}, std::vector{11.0, 52.0, 93.0});
  CHECK(figure.change.mean == 2);
  CHECK(figure.change.deviation == 1);
  CHECK_FALSE(figure.rises());
  CHECK_FALSE(paired(std::vector{1.0}, std::vector{9.0}).rises());
  CHECK(paired(std::vector{0.1, 0.1, 0.1}, std::vector{0.2, 0.2, 0.2}).rises());
}

TEST_CASE("pure noise yields no gain, though the search always has a leader") {
  const SearchSpace space = default_space();
  std::size_t gains = 0, false_leads = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const Tuned tuned = tune_noise(space, seed, 0, 120);
    gains += tuned.report.outcome != Tuning::Outcome::no_gain;
    false_leads += tuned.best.search.leaders.back().gain > 0;
  }
  CHECK(gains == 0);
  CHECK(false_leads > 80);
}

TEST_CASE("a gain amid noise is found, and mostly with only the change that it needs") {
  const SearchSpace space = default_space();
  std::size_t with_one_change = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Tuned tuned = tune_noise(space, seed, 2, 500);
    CHECK(tuned.report.outcome == Tuning::Outcome::gain);
    CHECK(tuned.best.search.is_reduced);
    with_one_change += space.changes_in(tuned.best.settings) == std::vector<std::size_t>{1};
  }
  CHECK(with_one_change >= 7);
}

TEST_CASE("a gain that a few runs cannot prove is not taken back") {
  const SearchSpace space = default_space();
  std::size_t kept = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    NoisyRunner runner(seed, 0.4);
    Ledger ledger(runner, Budget(15), {});
    BestFound best{space.start};
    best.settings[1] = Strategy{Strategy::Type::most_allocated};
    reduce({space}, ledger, 0, 0.4, best);
    kept += best.settings != space.start;
  }
  CHECK(kept >= 34);
}

TEST_CASE("a search keeps within any budget, and a few runs find a plain gain") {
  const SearchSpace space = default_space();
  for (std::size_t runs = 2; runs < 150; runs += 1 + runs / 10) {
    const Tuned tuned = tune_noise(space, runs, 10, runs);
    CHECK(tuned.best.search.runs <= runs);
    CHECK(tuned.report.outcome == Tuning::Outcome::gain);
  }
}

TEST_CASE("a search that is stopped at any moment keeps the best so far") {
  const SearchSpace space = default_space();
  for (std::size_t last = 3; last < 200; last += 7) {
    NoisyRunner runner(last, 10);
    std::atomic<std::size_t> asked = 0;
    Ledger ledger(runner, Budget(200), {.should_stop = [&] { return ++asked > last; }});
    const BestFound best = search({space}, ledger, 0, [](double) {});
    CHECK(best.search.runs <= last);
    CHECK(std::get<Strategy>(best.settings[1]).type == Strategy::Type::most_allocated);
  }
}

TEST_CASE("the largest budget is not planned out ahead") {
  const SearchSpace space = default_space();
  NoisyRunner runner(1, 10);
  std::atomic<std::size_t> asked = 0;
  Ledger ledger(runner, Budget(most_runs), {.should_stop = [&] { return ++asked > 100; }});
  search({space}, ledger, 0, [](double) {});
  CHECK(asked < 1000);
}

TEST_CASE("any settings are written as a valid configuration that has just those") {
  const std::string koordinator = "{name: DeviceShare}, {name: NodeNUMAResource}, {name: NodeResourcesFitPlus}";
  const std::string profiles[] = {
      "{plugins: {multiPoint: {enabled: [" + koordinator + "]}}}",
      "{plugins: {multiPoint: {enabled: [{name: NodeResourcesFitWrapped, weight: 4}, " + koordinator +
          "], disabled: [{name: NodeResourcesBalancedAllocation}]}, score: {disabled: [{name: DeviceShare}]}}}",
      "{plugins: {multiPoint: {enabled: [" + koordinator +
          "]}, score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity, weight: 2}, {name: DeviceShare}]}},"
          " pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: RequestedToCapacityRatio,"
          " requestedToCapacityRatio: {shape: [{utilization: 50}]}}}}, {name: NodeResourcesBalancedAllocation},"
          " {name: NodeNUMAResource, args: {scoringStrategy: {type: MostAllocated}}},"
          " {name: NodeResourcesFitPlus, args: {resources: {cpu: {type: MostAllocated, weight: 2}}}}]}"};
  const std::initializer_list<std::string> plugins{"NodeResourcesFit", "NodeResourcesBalancedAllocation",
                                                   "DeviceShare",      "NodeNUMAResource",
                                                   "NodeAffinity",     "NodeResourcesFitPlus"};
  for (const std::string& profile : profiles) {
    const Config start = config_with_profile(profile);
    const SearchSpace space = whole_space(start, plugins);
    Proposals proposals(space, 1);
    std::vector<Settings> all = proposals.usual_remedies();
    while (all.size() < 150) all.push_back(all.size() % 5 == 0 ? proposals.at_random() : proposals.near(all.back()));
    for (const Settings& settings : all) {
      const Config written = config_from(with_settings(start, space, settings));
      CHECK(whole_space(written, plugins).start == settings);
      for (const Point point : all_points) {
        if (point != Point::score) CHECK(written.profiles[0].at(point).size() == start.profiles[0].at(point).size());
      }
    }
  }
}

}  // namespace
}  // namespace koord::sim::tuning
