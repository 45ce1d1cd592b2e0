#include <fmt/core.h>

#include <cctype>

#include "sim/report/forms.hpp"

namespace koord::sim {
namespace {

std::string in_capitals(std::string word) {
  for (char& letter : word) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return word;
}

void write_text_grid(Output& out, const Grid& grid, std::string_view indent, Layout layout) {
  constexpr std::size_t most_rows = 20;
  std::vector<std::string> headings;
  for (const std::string& column : grid.columns) headings.push_back(in_capitals(column));
  headings.insert(headings.end(), grid.named_columns.begin(), grid.named_columns.end());
  Table table(headings);
  const std::size_t shown = grid.rows_shown(layout == Layout::wide ? SIZE_MAX : most_rows);
  for (const auto& row : std::span(grid.rows).first(shown)) table.add(row);
  if (grid.stands_apart) out.write('\n');
  table.write(out, indent);
  if (shown < grid.rows.size()) out.print("{}... and {} more: see -o wide\n", indent, grid.rows.size() - shown);
  if (!grid.legend.empty()) out.print("{}{}\n", indent, paint(out, Colour::dim, grid.legend));
}

}  // namespace

void write_text_section(Output& out, const Section& section, Layout layout) {
  const std::string_view indent = section.is_indented ? "  " : "";
  if (!section.heading.empty()) out.print("\n{}\n", paint(out, Colour::bold, section.heading));
  for (const auto& block : section.blocks) {
    if (const auto* grid = std::get_if<Grid>(&block)) {
      write_text_grid(out, *grid, indent, layout);
      continue;
    }
    const auto& paragraph = std::get<Paragraph>(block);
    if (paragraph.stands_apart) out.write('\n');
    out.print("{}{}{}\n", indent, paragraph.is_detail ? "  " : "",
              paint(out, paragraph.text.colour, paragraph.text.text));
  }
}

void write_text(Output& out, const Page& page, Layout layout) {
  out.print("{}\n", paint(out, page.is_good ? Colour::green : Colour::red, page.headline));
  for (const Section& section : page.sections) {
    if (section.rank != Section::Rank::detail || layout == Layout::wide) write_text_section(out, section, layout);
  }
  for (const auto& decision : page.decisions) write_text_section(out, decision(), layout);
  Section asked{"Asked"};
  asked.add_line(page.question);
  for (const std::string& line : page.inputs) asked.add_line(line, Colour::dim);
  write_text_section(out, asked, layout);
}

}  // namespace koord::sim
