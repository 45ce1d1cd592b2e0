#include "base/table.hpp"

#include "base/text.hpp"
#include "health/reports/reports.hpp"

namespace koord::health {
namespace {

Colour colour_of(Status status) {
  switch (status) {
    case Status::skipped: return Colour::dim;
    case Status::ok: return Colour::green;
    case Status::warning:
    case Status::unknown: return Colour::yellow;
    case Status::critical: return Colour::red;
  }
  return Colour::none;
}

}  // namespace

std::string upper_case_name(Status status) {
  std::string word(status_name(status));
  for (char& letter : word) letter = static_cast<char>(letter - 'a' + 'A');
  return word;
}

Table::Cell status_cell(Status status, bool is_silenced) {
  return {std::string(status_name(status)), is_silenced ? Colour::dim : colour_of(status)};
}

void write_verdict_lines(Output& out, const Report& report) {
  out.write('\n');
  const std::vector<const Result*> problems = report.problems();
  if (!problems.empty() && problems.front()->keeps_pods_away()) {
    out.print("Unfit for new pods: {}: {}\n", problems.front()->name, printable(problems.front()->message()));
  }
  out.print("{}: {}\n", paint(out, colour_of(report.status()), upper_case_name(report.status())), report.tally());
}

void write_table(Output& out, const Report& report) {
  Table table({"CHECK", "STATUS", "VALUE", "MESSAGE"});
  for (const Result& result : report.results) {
    table.add({result.name, status_cell(result.status(), result.is_silenced()),
               result.measured() != nullptr ? result.measured_text() : "-", result.message_with_silence()});
  }
  table.write(out);
  write_verdict_lines(out, report);
}

}  // namespace koord::health
