#include "sim/report/page.hpp"

#include <fmt/core.h>

#include <cctype>

#include "base/text.hpp"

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

}  // namespace

void print_section(Output& out, const Section& section, bool wide) {
  if (!section.heading.empty()) out.print("\n{}\n", paint(out, Colour::bold, section.heading));
  constexpr std::size_t longest = 20;
  for (const Table::Cell& line : section.lines) out.print("  {}\n", paint(out, line.colour, line.text));
  if (section.rows.empty()) return;
  std::vector<std::string> columns = section.columns;
  for (std::string& column : columns) {
    for (char& letter : column) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  Table table(columns);
  const std::size_t shown = section.rows_shown(wide ? SIZE_MAX : longest);
  for (const auto& row : std::span(section.rows).first(shown)) table.add(row);
  table.write(out, "  ");
  if (shown < section.rows.size()) out.print("  ... and {} more: see -o wide\n", section.rows.size() - shown);
}

void print_page(Output& out, const Page& page, bool wide) {
  out.print("{}\n", paint(out, page.is_good ? Colour::green : Colour::red, page.headline));
  for (const Section& section : page.sections) print_section(out, section, wide);
}

void write_markdown(Output& out, const Page& page) {
  // A comment on a pull request holds 65,536 characters.
  constexpr std::size_t longest = 30;
  out.print("### {} {}\n", page.is_good ? "✅" : "❌", markdown_text(page.headline));
  for (const Section& section : page.sections) {
    if (!section.heading.empty()) out.print("\n#### {}\n", markdown_text(section.heading));
    if (!section.lines.empty()) out.write('\n');
    for (const Table::Cell& line : section.lines) out.print("- {}\n", markdown_text(line.text));
    if (section.rows.empty()) continue;
    std::vector<Table::Cell> columns(section.columns.begin(), section.columns.end());
    columns.resize(section.rows.front().size(), "");
    out.write('\n');
    write_markdown_row(out, columns);
    for (std::size_t at = 0; at < columns.size(); ++at) out.write("|---");
    out.write("|\n");
    for (const auto& row : std::span(section.rows).first(section.rows_shown(longest))) write_markdown_row(out, row);
    if (section.rows_shown(longest) < section.rows.size()) out.print("\nand {} more\n", section.rows.size() - longest);
  }
}

std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '&': escaped += "&amp;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += letter;
    }
    // XML has no way to hold these two.
    if (escaped.ends_with("\uFFFE") || escaped.ends_with("\uFFFF")) escaped.back() = '\xbd';
  }
  return escaped;
}

}  // namespace koord::sim
