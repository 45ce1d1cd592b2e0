#include <fmt/core.h>

#include "sim/report/answer.hpp"
#include "sim/report/tally.hpp"

namespace koord::sim {
namespace {

struct TestCase {
  std::string name;
  /// One line for each fault; none if it passed.
  std::vector<std::string> faults;
};

void write_suite(Output& out, std::string_view suite, const std::vector<TestCase>& cases) {
  const auto failures = std::ranges::count_if(cases, [](const TestCase& one) { return !one.faults.empty(); });
  const std::string counts = fmt::format(R"(tests="{}" failures="{}" errors="0")", cases.size(), failures);
  out.print("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n  <testsuite name=\"{}\" {}>\n", counts,
            suite, counts);
  for (const TestCase& one : cases) {
    out.print(R"(    <testcase classname="{}" name="{}")", suite, markup_text(one.name));
    if (one.faults.empty()) {
      out.write("/>\n");
      continue;
    }
    out.print(">\n      <failure message=\"{}\">", markup_text(one.faults.front()));
    for (const std::string& fault : one.faults) out.print("{}\n", markup_text(fault));
    out.write("</failure>\n    </testcase>\n");
  }
  out.write("  </testsuite>\n</testsuites>\n");
}

std::vector<TestCase> cases_by_workload(const Experiment& experiment) {
  const Catalog& catalog = experiment.run.catalog();
  std::map<std::string, std::vector<std::string>> faults;
  const auto faults_of = [&](PodId pod) -> auto& {
    return faults[workload_title(catalog.pod(pod), catalog.inventory())];
  };
  for (const Outcome& outcome : experiment.run.outcomes()) {
    std::vector<std::string>& own = faults_of(outcome.pod);
    if (!outcome.is_running())
      own.push_back(catalog.pod(outcome.pod).meta.key() + ": " + why_not_running(outcome, catalog));
  }
  for (const PodId pod : experiment.loss ? experiment.loss->lost : std::vector<PodId>()) {
    faults_of(pod).push_back(catalog.pod(pod).meta.key() + ": lost with its node");
  }
  std::vector<TestCase> cases;
  for (auto& [title, own] : faults) cases.push_back({title + " is placed", std::move(own)});
  return cases;
}

}  // namespace

void write_junit(Output& out, const Experiment& experiment, std::span<const Verdict> verdicts) {
  std::vector<TestCase> cases = verdicts.empty() ? cases_by_workload(experiment) : std::vector<TestCase>();
  for (const Verdict& verdict : verdicts) {
    cases.push_back({verdict.title});
    if (!verdict.holds()) cases.back().faults.push_back(verdict.text());
  }
  write_suite(out, "koordctl.simulate", cases);
}

void write_junit(Output& out, const Drill& drill, const Catalog& catalog) {
  std::vector<TestCase> cases;
  for (const Damage& damage : drill.damages) {
    cases.push_back({fmt::format("survives the loss of {}={}", drill.label, damage.value)});
    if (damage.harm() > 0) cases.back().faults.push_back(damage_text(damage, catalog));
  }
  write_suite(out, "koordctl.drill", cases);
}

}  // namespace koord::sim
