#pragma once

#include "doc/writer.hpp"
#include "sim/report/page.hpp"
#include "sim/scenario/capacity.hpp"
#include "sim/scenario/diff.hpp"
#include "sim/scenario/drill.hpp"
#include "sim/scenario/expectation.hpp"

/// Each question's answer, for people as a Page and for programs as members of an open object.
namespace koord::sim {

/// `verdicts` may be empty; if not, they decide whether the run is good.
bool is_good(const Experiment& experiment, std::span<const Verdict> verdicts);
Page page_of(Experiment& experiment, std::span<const Verdict> verdicts);
/// The text form of that, which has more to say on each failure.
void print_run(Output& out, Experiment& experiment, std::span<const Verdict> verdicts, bool wide);
void write_answer(doc::Writer& out, Experiment& experiment, std::span<const Verdict> verdicts);

Page page_of(const Copies& copies);
void write_answer(doc::Writer& out, const Copies& copies);

/// Without the sections on the last run.
Page opening_of(const NewNodes& nodes);
Page page_of(const NewNodes& nodes);
void write_answer(doc::Writer& out, const NewNodes& nodes);

/// `base` is the run that the drill went on from.
Page page_of(const Drill& drill, Experiment& base);
void write_answer(doc::Writer& out, const Drill& drill, const Experiment& base);

Page page_of(const Comparison& comparison);
void write_answer(doc::Writer& out, const Comparison& comparison);

/// A test case for each verdict, or without any, for each workload that had pods to place.
void write_junit(Output& out, const Experiment& experiment, std::span<const Verdict> verdicts);
/// A test case for each value of the label.
void write_junit(Output& out, const Drill& drill, const Catalog& catalog);

/// "no node for shop/a, shop/b; lost: shop/c"
std::string damage_text(const Damage& damage, const Catalog& catalog);

}  // namespace koord::sim
