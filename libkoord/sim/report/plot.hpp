#pragma once

#include <string>
#include <vector>

#include "base/output.hpp"

namespace koord::sim {

/// A chart. Only HTML draws it.
struct Plot {
  enum class Axis {
    number,
    seconds,  // it starts at 0, and is marked in the unit of time that suits it
  };
  enum class Style {
    line,
    steps,  // each value holds until the next point
    dots,
  };
  struct Point {
    double x, y;
  };
  struct Series {
    std::string name;
    Style style = Style::line;
    /// For a line or steps, in the order of x.
    std::vector<Point> points;
  };

  std::string heading;
  Axis axis = Axis::number;
  std::string x_label;
  /// It follows each number of the y axis, as "%" does.
  std::string y_unit;
  bool starts_at_zero = true;
  /// The y axis then has only whole numbers.
  bool shows_counts = false;
  std::vector<Series> series;
};

/// As a figure with inline SVG, for a page that has html_style.
void write_plot(Output& out, const Plot& plot);

}  // namespace koord::sim
