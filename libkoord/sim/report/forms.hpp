#pragma once

#include "sim/report/page.hpp"

/// The forms in which a Page can be written.
namespace koord::sim {

void write_text(Output& out, const Page& page, Layout layout);
void write_text_section(Output& out, const Section& section, Layout layout);

void write_markdown(Output& out, const Page& page);

/// One file that loads nothing and runs no script.
void write_html(Output& out, const Page& page);
/// The part of it with the node maps, and the switch that picks their resource.
void write_node_maps(Output& out, std::span<const NodeMap> maps);

/// The colour of the column or the series at this position. Steps of the golden angle keep neighbours apart.
inline std::size_t hue_of(std::size_t position) { return (210 + 137 * position) % 360; }

/// Safe as the content of an HTML or XML element, or of a quoted attribute.
std::string markup_text(std::string_view text);

}  // namespace koord::sim
