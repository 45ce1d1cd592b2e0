#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/table.hpp"

/// A report for people, apart from its form: text, Markdown or HTML. All its strings are plain text.
namespace koord::sim {

struct Section {
  std::string heading;
  std::vector<Table::Cell> lines;
  std::vector<std::string> columns;
  std::vector<std::vector<Table::Cell>> rows;
  /// A form may show only the first rows.
  bool may_be_cut = true;

  std::size_t rows_shown(std::size_t most) const { return may_be_cut ? std::min(most, rows.size()) : rows.size(); }
};

struct Page {
  std::string headline;
  bool is_good = true;
  std::vector<Section> sections;

  /// Unless it is empty.
  void add(Section section) {
    if (!section.lines.empty() || !section.rows.empty()) sections.push_back(std::move(section));
  }
};

/// `wide` cuts no table short.
void print_page(Output& out, const Page& page, bool wide);
void print_section(Output& out, const Section& section, bool wide);
void write_markdown(Output& out, const Page& page);

/// Safe as the content of an HTML or XML element, or of a quoted attribute.
std::string markup_text(std::string_view text);

}  // namespace koord::sim
