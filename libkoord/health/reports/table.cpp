#include "base/table.hpp"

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

void write_table(Output& out, const Report& report) {
  Table table({"CHECK", "STATUS", "VALUE", "MESSAGE"});
  for (const Result& result : report.results) {
    table.add({result.name,
               {std::string(status_name(result.status())), colour_of(result.status())},
               result.measured() != nullptr ? result.measured_text() : "-",
               result.message()});
  }
  table.write(out);
  out.print("\n{}: {}\n", paint(out, colour_of(report.status()), upper_case_name(report.status())), report.tally());
}

}  // namespace koord::health
