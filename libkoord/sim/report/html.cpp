#include <fmt/core.h>

#include <numeric>

#include "base/text.hpp"
#include "doc/writer.hpp"
#include "sim/report/forms.hpp"
#include "sim/report/html_style.hpp"

namespace koord::sim {
namespace {

std::string_view class_attribute(Colour colour) {
  switch (colour) {
    case Colour::none: break;
    case Colour::bold: return " class=bold";
    case Colour::dim: return " class=dim";
    case Colour::red: return " class=bad";
    case Colour::green: return " class=good";
    case Colour::yellow: return " class=warn";
  }
  return "";
}

void write_html_headings(Output& out, const Grid& grid) {
  if (grid.columns.empty()) return;
  out.write("<tr>");
  for (const std::string& column : grid.columns) out.print("<th>{}", markup_text(column));
  if (!grid.bars.empty()) out.write("<th>");
  for (std::size_t at = 0; at < grid.named_columns.size(); ++at) {
    out.write("<th>");
    if (!grid.bars.empty()) out.print("<i style=\"--h:{}\"></i>", hue_of(at));
    out.write(markup_text(grid.named_columns[at]));
  }
}

/// The first row's bar has the full width.
void write_bar(Output& out, const Grid& grid, std::size_t row) {
  const double longest = std::max(1.0, std::accumulate(grid.bars.front().begin(), grid.bars.front().end(), 0.0));
  out.write("<td><div class=bar>");
  for (std::size_t at = 0; at < grid.bars[row].size(); ++at) {
    out.print("<i style=\"--h:{};width:{:.1f}%\"></i>", hue_of(at),
              100 * static_cast<double>(grid.bars[row][at]) / longest);
  }
  out.write("</div>");
}

void write_html_rows(Output& out, const Grid& grid, std::size_t first, std::size_t last) {
  out.write(grid.bars.empty() ? "<table>" : "<table class=scores>");
  write_html_headings(out, grid);
  for (std::size_t row = first; row < last; ++row) {
    out.write("\n<tr>");
    for (std::size_t at = 0; at < grid.rows[row].size(); ++at) {
      if (at == grid.columns.size() && !grid.bars.empty()) write_bar(out, grid, row);
      const Table::Cell& cell = grid.rows[row][at];
      out.print("<td{}>{}", class_attribute(cell.colour), markup_text(cell.text));
    }
  }
  out.write("</table>\n");
}

/// Only what is no failure is folded away.
void write_html_grid(Output& out, const Grid& grid, Section::Rank rank) {
  constexpr std::size_t open_rows = 25, most_rows = 5000;
  const std::size_t shown = grid.rows_shown(open_rows), kept = grid.rows_shown(most_rows);
  write_html_rows(out, grid, 0, shown);
  if (!grid.legend.empty()) out.print("<p class=legend>{}</p>\n", markup_text(grid.legend));
  if (shown == kept) return;
  out.print("<details{}><summary>{} more</summary>", rank == Section::Rank::failure ? " open" : "",
            grid.rows.size() - shown);
  write_html_rows(out, grid, shown, kept);
  if (kept < grid.rows.size()) out.print("<p class=dim>The last {} are only in -o json.</p>", grid.rows.size() - kept);
  out.write("</details>\n");
}

void write_html_blocks(Output& out, const Section& section) {
  for (const auto& block : section.blocks) {
    if (const auto* grid = std::get_if<Grid>(&block)) {
      write_html_grid(out, *grid, section.rank);
    } else {
      const auto& paragraph = std::get<Paragraph>(block);
      out.print("<p{}{}>{}</p>\n", class_attribute(paragraph.text.colour), paragraph.is_detail ? " data-detail" : "",
                markup_text(paragraph.text.text));
    }
  }
}

void write_html_sections(Output& out, std::span<const Section> sections) {
  for (const Section& section : sections) {
    if (section.rank == Section::Rank::detail) {
      out.print("<details><summary>{}</summary><div class=wide>\n", markup_text(section.heading));
      write_html_blocks(out, section);
      out.write("</div></details>\n");
      continue;
    }
    out.write(section.rank == Section::Rank::failure ? "<section class=failure>" : "<section>");
    if (!section.heading.empty()) out.print("<h2>{}</h2>\n", markup_text(section.heading));
    write_html_blocks(out, section);
    out.write("</section>\n");
  }
}

bool has_bars(const Section& section) {
  return std::ranges::any_of(section.blocks, [](const auto& block) {
    const auto* grid = std::get_if<Grid>(&block);
    return grid != nullptr && !grid->bars.empty();
  });
}

/// They are folded, but for those of pods that do not run, and the first that has scores to show.
void write_html_decisions(Output& out, const Page& page) {
  if (page.decisions.empty()) return;
  out.write("<section><h2>Decisions</h2>\n");
  bool one_is_open = false;
  for (const auto& make_decision : page.decisions) {
    const Section decision = make_decision();
    const bool shows_scores = !one_is_open && has_bars(decision);
    const bool is_open = shows_scores || decision.rank == Section::Rank::failure;
    one_is_open = one_is_open || shows_scores;
    out.print("<details{}><summary>{}</summary><div class=wide>", is_open ? " open" : "",
              markup_text(decision.heading));
    write_html_blocks(out, decision);
    out.write("</div></details>\n");
  }
  out.write("</section>\n");
}

}  // namespace

void write_html(Output& out, const Page& page) {
  out.print(
      "<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
      "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n<meta name=generator content=\"{}\">\n"
      "<title>{}</title>\n<style>{}</style>\n<body><main><h1 class={}>{}</h1>\n",
      doc::api_version, markup_text(page.headline), html_style, page.is_good ? "good" : "bad",
      markup_text(page.headline));
  out.print("<p>{}</p>\n", markup_text(page.question));
  for (const std::string& line : page.inputs) out.print("<p class=legend>{}</p>\n", markup_text(line));
  // What went wrong comes before the picture. If nothing did, the first section says what changed.
  const std::span sections(page.sections);
  const std::size_t failures = std::ranges::count(sections, Section::Rank::failure, &Section::rank);
  const std::size_t before_maps = std::min(std::max<std::size_t>(1, failures), sections.size());
  write_html_sections(out, sections.first(before_maps));
  write_node_maps(out, page.node_maps);
  if (!page.plots.empty()) {
    out.write("<section class=plots>");
    for (const Plot& plot : page.plots) write_plot(out, plot);
    out.write("</section>\n");
  }
  write_html_sections(out, sections.subspan(before_maps));
  write_html_decisions(out, page);
  out.write("</main></body></html>\n");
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
