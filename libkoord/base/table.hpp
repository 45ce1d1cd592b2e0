#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/output.hpp"

namespace koord {

enum class Colour { none, bold, dim, red, green, yellow };

/// `text` made printable, and coloured if `out` wants colour.
std::string paint(const Output& out, Colour colour, std::string_view text);

/// Aligned columns for people. Cells are made printable.
class Table {
 public:
  struct Cell {
    Cell(std::string text, Colour colour = Colour::none) : text(std::move(text)), colour(colour) {}
    Cell(const char* text) : text(text) {}

    std::string text;
    Colour colour = Colour::none;
  };

  /// No headings, no heading line.
  explicit Table(const std::vector<std::string>& headings = {});

  void add(std::vector<Cell> row) { rows_.push_back(std::move(row)); }
  void write(Output& out, std::string_view indent = "") const;

 private:
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace koord
