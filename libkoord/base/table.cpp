#include "base/table.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace koord {
namespace {

std::size_t width_of(std::string_view text) {
  const std::string shown = printable(text);
  // U+0300 to U+033F, which start with 0xcc, are accents that sit on the letter before them.
  return std::ranges::count_if(shown, [](char byte) { return (byte & 0xc0) != 0x80 && byte != '\xcc'; });
}

int terminal_code(Colour colour) {
  switch (colour) {
    case Colour::bold: return 1;
    case Colour::dim: return 2;
    case Colour::red: return 31;
    case Colour::green: return 32;
    case Colour::yellow: return 33;
    case Colour::none: break;
  }
  return 0;
}

}  // namespace

std::string paint(const Output& out, Colour colour, std::string_view text) {
  if (colour == Colour::none || !out.wants_colour()) return printable(text);

  return fmt::format("\x1b[{}m{}\x1b[0m", terminal_code(colour), printable(text));
}

Table::Table(const std::vector<std::string>& headings) {
  if (headings.empty()) return;
  rows_.emplace_back();
  for (const std::string& heading : headings) rows_.back().emplace_back(heading, Colour::bold);
}

void Table::write(Output& out, std::string_view indent) const {
  std::vector<std::size_t> widths;
  for (const auto& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i].text));
  }
  for (const auto& row : rows_) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += paint(out, row[i].colour, row[i].text);
      line.append(widths[i] - width_of(row[i].text) + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out.write(line);
    out.write('\n');
  }
}

}  // namespace koord
