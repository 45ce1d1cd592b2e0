#include "sim/report/junit.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "sim/report/answer_page.hpp"
#include "sim/report/forms.hpp"

namespace koord::sim {
namespace {

struct TestCase {
  std::string name;
  /// One line for each fault; none if it passed.
  std::vector<std::string> faults;
};

std::vector<TestCase> cases_by_workload(const RunResult& run) {
  std::map<std::string, std::vector<std::string>> faults;
  for (const PodResult& pod : run.pods) {
    std::vector<std::string>& own = faults[workload_title(*pod.pod, *run.inventory)];
    if (!pod.is_running()) own.push_back(pod.pod->meta.key() + ": " + pod.why_not_running());
  }
  for (const kube::Pod* pod : run.lost) {
    faults[workload_title(*pod, *run.inventory)].push_back(pod->meta.key() + ": lost, as nothing makes it again");
  }
  std::vector<TestCase> cases;
  for (auto& [title, own] : faults) cases.push_back({title + " is placed", std::move(own)});
  for (const RefusalResult& refused : run.refused_objects)
    cases.push_back({refused.object + " is admitted", {refused.message}});
  // The obstacles of the rollouts come first, in their order.
  auto obstacle = run.obstacles.begin();
  for (const Rollout& rollout : run.rollouts) {
    cases.push_back({rollout.workload->title() + " rolls out"});
    if (rollout.is_finished) continue;
    cases.back().faults.push_back(obstacle->waits_for);
    ++obstacle;
  }
  if (obstacle != run.obstacles.end()) cases.push_back({"the drain finishes"});
  for (; obstacle != run.obstacles.end(); ++obstacle) cases.back().faults.push_back(obstacle->text());
  // Jenkins fails a build whose report has no test.
  if (cases.empty()) cases.push_back({"no pod is pending"});
  return cases;
}

std::vector<TestCase> test_cases(const Placement& placement, const Answer& answer) {
  if (!answer.has_expectations && placement.steps.empty()) return cases_by_workload(placement.run);
  std::vector<TestCase> cases;
  for (const StepResult& step : placement.steps) {
    if (&step == &placement.steps.back() && answer.has_expectations) break;
    for (const TestCase& test : cases_by_workload(step.run))
      cases.push_back({step.name + ": " + test.name, test.faults});
  }
  return cases;
}

std::vector<TestCase> test_cases(const Drill& drill, const Answer& answer) {
  std::vector<TestCase> cases;
  if (!drill.unplaced_release.empty() && !answer.has_expectations) {
    cases.push_back({"the manifests fit before any loss", {"no node for " + some_pods(drill.unplaced_release)}});
  }
  for (const RefusalResult& refused : drill.before.refused_objects)
    cases.push_back({refused.object + " is admitted", {refused.message}});
  for (const Damage& damage : drill.damages) {
    cases.push_back({fmt::format("survives the loss of {}={}", drill.label, damage.value)});
    if (!damage.fails) continue;
    std::vector<std::string>& faults = cases.back().faults;
    if (damage.harm() > 0) faults.push_back(damage.text());
    for (const Outage& outage : damage.outages) faults.push_back(outage.ready.workload + " " + outage.text());
    if (faults.empty()) faults.emplace_back("an expectation is not met");
  }
  return cases;
}

/// The other questions have one verdict, whose failure holds the report.
template <typename Result>
std::vector<TestCase> test_cases(const Result& /*result*/, const Answer& answer) {
  TestCase test{"the verdict is good"};
  if (answer.is_good_result) return {test};
  Output memory = Output::to_memory();
  write_text(memory, page_of(answer, Layout::terminal), Layout::terminal);
  const std::string report = memory.take();
  for (const std::string_view line : split(trim(report), "\n")) test.faults.emplace_back(line);
  return {test};
}

std::string_view suite_of(const Placement& /*result*/) { return "koordctl.simulate"; }
std::string_view suite_of(const Copies& /*result*/) { return "koordctl.capacity"; }
std::string_view suite_of(const NewNodes& /*result*/) { return "koordctl.capacity"; }
std::string_view suite_of(const Drill& /*result*/) { return "koordctl.drill"; }
std::string_view suite_of(const Comparisons& /*result*/) { return "koordctl.diff"; }
std::string_view suite_of(const Upgrade& /*result*/) { return "koordctl.upgrade"; }
std::string_view suite_of(const Shrink& /*result*/) { return "koordctl.shrink"; }
std::string_view suite_of(const ReplayResult& /*result*/) { return "koordctl.replay"; }
std::string_view suite_of(const ReplayComparison& /*result*/) { return "koordctl.diff"; }
std::string_view suite_of(const Tuning& /*result*/) { return "koordctl.tune"; }

TestCase warning_case(const Answer& answer) {
  TestCase test{"there is no warning"};
  for (const kube::Note& note : answer.notes) {
    if (note.kind == kube::Note::Kind::warning) test.faults.push_back(fmt::format("{} [{}]", note.text, note.code));
  }
  return test;
}

/// GitLab shows only the first test of each name, which would hide a later one that fails.
void number_repeated_names(std::vector<TestCase>& cases) {
  std::set<std::string> taken;
  std::map<std::string, std::size_t> repeats;
  for (TestCase& test : cases) {
    const std::string name = test.name;
    while (taken.contains(test.name)) {
      ++repeats[name];
      test.name = fmt::format("{} ({})", name, repeats[name] + 1);
    }
    taken.insert(test.name);
  }
}

void write_test_case(Output& out, std::string_view suite, const TestCase& test) {
  out.print(R"(    <testcase classname="{}" name="{}")", suite, markup_text(test.name));
  if (test.faults.empty()) {
    out.write("/>\n");
    return;
  }
  out.print(">\n      <failure message=\"{}\">", markup_text(test.faults.front()));
  for (const std::string& fault : test.faults) out.print("{}\n", markup_text(fault));
  out.write("</failure>\n    </testcase>\n");
}

/// What --explain asks for is the suite's output.
void write_explanations(Output& out, const Placement& placement, const Answer& answer) {
  const auto is_explained = [](const PodResult& pod) { return pod.explanation != nullptr; };
  if (placement.running_pods.empty() && std::ranges::none_of(placement.run.pods, is_explained)) return;
  const Page page = page_of(answer, Layout::terminal);
  out.write("    <system-out>");
  for (const auto& decision : page.decisions) {
    Output memory = Output::to_memory();
    write_text_section(memory, decision(), Layout::terminal);
    const std::string text = memory.take();
    const std::string_view lines = std::string_view(text).substr(0, text.rfind('\n'));
    for (const std::string_view line : split(lines, "\n")) out.print("{}\n", markup_text(line));
  }
  out.write("\n</system-out>\n");
}

}  // namespace

void write_junit(Output& out, const Answer& answer) {
  const auto* placement = std::get_if<Placement>(&answer.result);
  const std::string_view suite = std::visit([](const auto& result) { return suite_of(result); }, answer.result);
  std::vector<TestCase> cases =
      std::visit([&](const auto& result) { return test_cases(result, answer); }, answer.result);
  for (const Verdict& verdict : answer.verdicts) {
    cases.push_back({verdict.title});
    if (!verdict.holds()) cases.back().faults.push_back(verdict.text());
  }
  if (answer.is_strict) cases.push_back(warning_case(answer));
  number_repeated_names(cases);

  const auto failures = std::ranges::count_if(cases, [](const TestCase& test) { return !test.faults.empty(); });
  const std::string counts = fmt::format(R"(tests="{}" failures="{}" errors="0")", cases.size(), failures);
  out.print("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n  <testsuite name=\"{}\" {}>\n", counts,
            suite, counts);
  out.print("    <properties><property name=\"command\" value=\"{}\"/></properties>\n", markup_text(answer.command));
  for (const TestCase& test : cases) write_test_case(out, suite, test);
  if (placement != nullptr) write_explanations(out, *placement, answer);
  out.write("  </testsuite>\n</testsuites>\n");
}

}  // namespace koord::sim
