#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace koord::sim {

/// Reads RFC 4180 as spreadsheets save it: with commas, semicolons or tabs, and with any kind of line end.
class CsvReader {
 public:
  /// The text must outlive it. `file` is for messages.
  CsvReader(std::string_view text, std::string file);

  /// Reads the next row that is not blank, with the space around each cell taken off. False at the end.
  bool read_row(std::vector<std::string>& cells);
  /// Of the last row that was read, as a spreadsheet numbers it, and the line on which it starts.
  std::uint32_t row() const { return row_; }
  std::uint32_t line() const { return first_line_; }
  char separator() const { return separator_; }

 private:
  std::string read_cell();
  std::string read_quoted_cell();
  void skip_line_end();
  [[noreturn]] void fail(std::string message) const;

  std::string_view rest_;
  std::string file_;
  char separator_ = ',';
  std::uint32_t row_ = 0, first_line_ = 0, line_ = 1;
};

}  // namespace koord::sim
