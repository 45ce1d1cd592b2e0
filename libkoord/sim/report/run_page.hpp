#pragma once

#include "sim/report/page.hpp"
#include "sim/scenario/expectation.hpp"

/// The sections of a Page that tell of one run.
namespace koord::sim {

Section placed_section(const Scheduler& run);
/// With the nearest node for each group of pods.
Section unplaced_section(Scheduler& run);
Section eviction_section(const Scheduler& run);
Section utilisation_section(const Cluster& cluster);
Section remedy_section(PodId pod, Scheduler& run, std::string heading);
Section verdict_section(std::span<const Verdict> verdicts);
/// The drain and the rollouts, if there were any.
void add_scenario_sections(Page& page, const Experiment& experiment);
void add_note_sections(Page& page, std::span<const std::string_view> assumptions,
                       std::span<const std::string_view> warnings);

/// The first few pods' names.
std::string some_pods(std::span<const PodId> pods, const Catalog& catalog);

}  // namespace koord::sim
