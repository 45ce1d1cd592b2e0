#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "base/table.hpp"
#include "sim/report/plot.hpp"
#include "sim/result/cluster_result.hpp"

/// A report for people, apart from its form: text, Markdown or HTML. All its strings are plain text.
namespace koord::sim {

/// Who a page is made for.
enum class Layout {
  terminal,  // short
  wide,      // a terminal too, with a row for each pod and node, and no list cut short
  document,  // Markdown or HTML, whose columns can hold long messages
};

struct Paragraph {
  Table::Cell text;
  /// It says more of the paragraph before it.
  bool is_detail = false;
  /// A terminal leaves a blank line before it.
  bool stands_apart = false;
};

struct Grid {
  /// Words of ours, which a terminal shows in capitals.
  std::vector<std::string> columns;
  /// Further columns, headed by the names of resources or plugins.
  std::vector<std::string> named_columns;
  std::vector<std::vector<Table::Cell>> rows;
  /// For each row, or for none, the numbers in its named columns. HTML draws them as one stacked bar.
  std::vector<std::vector<std::int64_t>> bars;
  /// A form may show only the first rows.
  bool may_be_cut = true;
  bool stands_apart = false;
  /// What the columns mean, where their headings do not say it all.
  std::string legend;

  std::size_t rows_shown(std::size_t most) const { return may_be_cut ? std::min(most, rows.size()) : rows.size(); }
};

inline Table::Cell count_cell(std::size_t count, Colour unless_zero) {
  return {std::to_string(count), count > 0 ? unless_zero : Colour::none};
}

inline Table::Cell verdict_cell(bool is_good) {
  return is_good ? Table::Cell("ok", Colour::green) : Table::Cell("FAILED", Colour::red);
}

struct Section {
  enum class Rank {
    failure,  // it says what went wrong, and comes first
    fact,
    detail,  // only -o wide shows it, and HTML, folded
  };

  std::string heading;
  std::vector<std::variant<Paragraph, Grid>> blocks;
  bool is_indented = true;
  Rank rank = Rank::fact;

  void add(Paragraph paragraph) { blocks.emplace_back(std::move(paragraph)); }
  void add_line(std::string text, Colour colour = Colour::none) { add(Paragraph{{std::move(text), colour}}); }
  /// Unless it has no rows.
  void add(Grid grid) {
    if (!grid.rows.empty()) blocks.emplace_back(std::move(grid));
  }
};

/// A section that is one table.
inline Section grid_section(std::string heading, Grid grid) {
  Section section{std::move(heading)};
  section.add(std::move(grid));
  return section;
}

inline Section as_failure(Section section) {
  section.rank = Section::Rank::failure;
  return section;
}

/// A picture of how full each node is. Only HTML draws it.
struct NodeMap {
  std::string heading;
  const ClusterResult* cluster;
};

/// It may point into the result that it was made from.
struct Page {
  std::string headline;
  bool is_good = true;
  std::vector<Section> sections;
  std::vector<NodeMap> node_maps;
  std::vector<Plot> plots;
  /// One for each explained pod. They can be large, so each is made only when it is written.
  std::vector<std::function<Section()>> decisions;
  /// What was asked, in words, and of which inputs.
  std::string question;
  std::vector<std::string> inputs;

  /// Unless it is empty.
  void add(Section section) {
    if (!section.blocks.empty()) sections.push_back(std::move(section));
  }
};

}  // namespace koord::sim
