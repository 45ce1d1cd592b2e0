#include "sim/report/html.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/report/explanation.hpp"
#include "sim/report/html_style.hpp"

namespace koord::sim {
namespace {

std::string_view class_of(Colour colour) {
  constexpr std::string_view classes[] = {"", " class=bold", " class=dim", " class=bad", " class=good", " class=warn"};
  return classes[static_cast<int>(colour)];
}

void write_html_rows(Output& out, const Section& section, std::size_t first, std::size_t last) {
  out.write("<table>");
  if (!section.columns.empty()) {
    out.write("<tr>");
    for (const std::string& column : section.columns) out.print("<th>{}", markup_text(column));
  }
  for (std::size_t at = first; at < last; ++at) {
    out.write("\n<tr>");
    for (const Table::Cell& cell : section.rows[at])
      out.print("<td{}>{}", class_of(cell.colour), markup_text(cell.text));
  }
  out.write("</table>\n");
}

void write_html_section(Output& out, const Section& section) {
  constexpr std::size_t open_rows = 25, most_rows = 5000;
  out.write("<section>");
  if (!section.heading.empty()) out.print("<h2>{}</h2>\n", markup_text(section.heading));
  for (const Table::Cell& line : section.lines)
    out.print("<p{}>{}</p>\n", class_of(line.colour), markup_text(line.text));
  const std::size_t shown = section.rows_shown(open_rows), kept = section.rows_shown(most_rows);
  if (shown > 0) write_html_rows(out, section, 0, shown);
  if (shown < kept) {
    out.print("<details><summary>{} more</summary>", section.rows.size() - shown);
    write_html_rows(out, section, shown, kept);
    if (kept < section.rows.size())
      out.print("<p class=dim>The last {} are only in -o json.</p>", section.rows.size() - kept);
    out.write("</details>\n");
  }
  out.write("</section>\n");
}

void write_score_bars(Output& out, const AttemptRecord& record, const Catalog& catalog) {
  constexpr std::size_t most_nodes = 8;
  const std::vector<std::size_t> ranked = ranked_nodes(record, catalog);
  const double best = static_cast<double>(std::max<std::int64_t>(1, record.total_at(ranked.front())));
  // Steps of the golden angle keep neighbours apart.
  const auto hue_of = [&](const auto& plugin) { return (210 + 137 * (&plugin - record.scores.data())) % 360; };
  out.write("<table class=scores><tr><th>Node<th>Total<th>");
  for (const auto& plugin : record.scores) {
    out.print("<th><i style=\"--h:{}\"></i>{} &times;{}", hue_of(plugin), markup_text(plugin.plugin), plugin.weight);
  }
  for (std::size_t rank = 0; rank < std::min(most_nodes, ranked.size()); ++rank) {
    const std::size_t at = ranked[rank];
    out.print("\n<tr><td{}>{}{}<td>{}<td><div class=bar>", rank == 0 ? " class=good" : "",
              markup_text(catalog.node_name(record.scored[at])), rank > 0 && rank < record.tied.size() ? " (tied)" : "",
              record.total_at(at));
    for (const auto& plugin : record.scores) {
      out.print("<i style=\"--h:{};width:{:.1f}%\"></i>", hue_of(plugin),
                100 * static_cast<double>(plugin.weighted_at(at)) / best);
    }
    out.write("</div>");
    for (const auto& plugin : record.scores) out.print("<td>{}", plugin.weighted_at(at));
  }
  out.print("</table><p class=dim>{} scored; {} tied for the best.</p>", counted(ranked.size(), "node"),
            record.tied.size());
}

void write_refusals(Output& out, const AttemptRecord& record, const Catalog& catalog) {
  std::map<std::pair<std::string_view, std::string>, std::vector<std::string>> nodes;
  for (const NodeVerdict& verdict : verdicts_of(record, catalog)) {
    if (!verdict.plugin.empty())
      nodes[{verdict.plugin, verdict.status.message}].push_back(catalog.node_name(verdict.node));
  }
  Section section{.columns = {"Rejected by", "Reason", "Nodes"}};
  for (const auto& [cause, names] : nodes)
    section.rows.push_back({std::string(cause.first), cause.second, some_of(names)});
  if (!nodes.empty()) write_html_rows(out, section, 0, section.rows.size());
}

void write_breakdowns(Output& out, const Scheduler& run) {
  const Catalog& catalog = run.catalog();
  bool is_first = true, has_opened = false;
  for (const Outcome& outcome : run.outcomes()) {
    const AttemptRecord* record = telling_attempt(outcome);
    if (record == nullptr) continue;
    if (std::exchange(is_first, false)) out.write("<section><h2>Decisions</h2>\n");
    out.print(
        "<details{}><summary>{} &rarr; {}</summary><div class=wide>",
        !record->scored.empty() && !std::exchange(has_opened, true) ? " open" : "",
        markup_text(catalog.pod(outcome.pod).meta.key()),
        outcome.node != no_node ? markup_text(catalog.node_name(outcome.node)) : "<span class=bad>no node</span>");
    if (!record->scored.empty()) write_score_bars(out, *record, catalog);
    if (!outcome.message.empty()) out.print("<p>{}</p>", markup_text(readable_message(outcome.message)));
    write_refusals(out, *record, catalog);
    out.write("</div></details>\n");
  }
  if (!is_first) out.write("</section>\n");
}

}  // namespace

void write_html(Output& out, const Page& page, std::span<const Picture> pictures) {
  out.print(
      "<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
      "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n<meta name=generator content=\"{}\">\n"
      "<title>{}</title>\n<style>{}</style>\n<body><main><h1 class={}>{}</h1>\n",
      doc::api_version, markup_text(page.headline), html_style, page.is_good ? "good" : "bad",
      markup_text(page.headline));
  // What went wrong, or changed, comes before the picture.
  const auto sections = std::span(page.sections);
  for (const Section& section : sections.first(std::min<std::size_t>(1, sections.size())))
    write_html_section(out, section);
  write_heat_maps(out, pictures);
  for (const Section& section : sections.subspan(std::min<std::size_t>(1, sections.size())))
    write_html_section(out, section);
  if (!pictures.empty()) write_breakdowns(out, *pictures.back().run);
  out.write("</main></body></html>\n");
}

}  // namespace koord::sim
