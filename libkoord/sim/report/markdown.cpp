#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/report/forms.hpp"

namespace koord::sim {
namespace {

/// Also keeps a renderer from making a link, a mention or an emoji of it.
std::string markdown_text(std::string_view text) {
  const std::string shown = printable(text);
  std::string escaped;
  for (std::size_t at = 0; at < shown.size(); ++at) {
    const std::string_view rest = std::string_view(shown).substr(at);
    const bool ends_word = rest.size() == 1 || rest[1] == ' ';
    const bool is_special = std::string_view("\\`*_[]<>|~&#$!").find(rest[0]) != std::string_view::npos ||
                            (rest[0] == ':' && !ends_word) || (at == 0 && (rest[0] == '-' || rest[0] == '+')) ||
                            (rest[0] == '.' && escaped.ends_with("www"));
    if (is_special) escaped += '\\';
    escaped += rest[0];
    if (rest[0] == '@') escaped += "&#8203;";
  }
  return escaped;
}

void write_markdown_row(Output& out, std::span<const Table::Cell> cells) {
  for (const Table::Cell& cell : cells) {
    const std::string_view stress = cell.colour == Colour::red && !cell.text.empty() ? "**" : "";
    out.print("| {}{}{} ", stress, markdown_text(cell.text), stress);
  }
  out.write("|\n");
}

void write_markdown_grid(Output& out, const Grid& grid) {
  // A comment on a pull request holds 65,536 characters.
  constexpr std::size_t most_rows = 30;
  std::vector<Table::Cell> headings(grid.columns.begin(), grid.columns.end());
  headings.insert(headings.end(), grid.named_columns.begin(), grid.named_columns.end());
  headings.resize(grid.rows.front().size(), "");
  out.write('\n');
  write_markdown_row(out, headings);
  for (std::size_t at = 0; at < headings.size(); ++at) out.write("|---");
  out.write("|\n");
  const std::size_t shown = grid.rows_shown(most_rows);
  for (const auto& row : std::span(grid.rows).first(shown)) write_markdown_row(out, row);
  if (shown < grid.rows.size()) out.print("\nand {} more\n", grid.rows.size() - shown);
  if (!grid.legend.empty()) out.print("\n*{}*\n", markdown_text(grid.legend));
}

void write_markdown_section(Output& out, const Section& section) {
  if (!section.heading.empty()) out.print("\n#### {}\n", markdown_text(section.heading));
  bool is_in_list = false;
  for (const auto& block : section.blocks) {
    if (const auto* grid = std::get_if<Grid>(&block)) {
      write_markdown_grid(out, *grid);
      is_in_list = false;
      continue;
    }
    const auto& paragraph = std::get<Paragraph>(block);
    if (!is_in_list) out.write('\n');
    is_in_list = true;
    out.print("{}- {}\n", paragraph.is_detail ? "  " : "", markdown_text(paragraph.text.text));
  }
}

}  // namespace

void write_markdown(Output& out, const Page& page) {
  out.print("### {} {}\n", page.is_good ? "✅" : "❌", markdown_text(page.headline));
  out.print("\n{}\n\n", markdown_text(page.question));
  for (const std::string& line : page.inputs) out.print("- {}\n", markdown_text(line));
  for (const Section& section : page.sections) {
    if (section.rank != Section::Rank::detail) write_markdown_section(out, section);
  }
  for (const auto& decision : page.decisions) write_markdown_section(out, decision());
}

}  // namespace koord::sim
