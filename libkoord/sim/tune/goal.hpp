#pragma once

#include "sim/result/replay.hpp"
#include "sim/result/tuning.hpp"
#include "sim/scenario/expectation.hpp"
#include "sim/tune/measurement.hpp"

namespace koord::sim::tuning {

/// What a search makes better.
class Goal {
 public:
  enum class Kind { placed, nodes, wait, cost, resource };
  static constexpr std::string_view words[] = {"placed", "nodes", "wait", "cost"};

  /// Any name but those words is a resource's.
  static Kind kind_named(std::string_view name);

  Kind kind = Kind::placed;
  /// For Kind::resource.
  std::string resource;
  /// The runs are replays. Otherwise all pods are placed at once, and none ends.
  bool has_clock = false;
  /// A resource then has no fixed total of which to take a share.
  bool nodes_may_come = false;

  /// Whether leaving pods out would make its figure better.
  bool gains_by_fewer_pods() const { return kind != Kind::placed && (kind != Kind::resource || has_clock); }
  Tuning::Goal described(std::string name) const;

  /// Of a run that is at rest.
  Measurement measure(const Engine& engine) const;
  /// Of a replay, whose input has this catalog.
  Measurement measure(const ReplayResult& result, const Catalog& catalog) const;

 private:
  double figure_of(const Engine& engine, const Measurement& measured) const;
  double figure_of(const ReplayResult& result, const Measurement& measured) const;
  double merit_of(double figure) const { return kind == Kind::resource ? figure : -figure; }
};

}  // namespace koord::sim::tuning
