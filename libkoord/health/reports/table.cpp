#include "base/table.hpp"

#include "health/reports/reports.hpp"

namespace koord::health {
namespace {

Colour colour_of(Status status) {
  constexpr Colour colours[] = {Colour::dim, Colour::green, Colour::yellow, Colour::yellow, Colour::red};
  return colours[static_cast<int>(status)];
}

}  // namespace

void write_table(Output& out, const Report& report) {
  Table table({"CHECK", "STATUS", "VALUE", "MESSAGE"});
  for (const Result& result : report.results) {
    const Reading* measured = result.measured();
    table.add({result.name,
               {std::string(status_name(result.status())), colour_of(result.status())},
               measured != nullptr ? value_text(*measured->value, result.unit) : "-",
               result.message()});
  }
  table.write(out);
  out.print("\n{}: {}\n", paint(out, colour_of(report.status()), shouted(report.status())), report.tally());
}

}  // namespace koord::health
