#include "sim/replay/csv.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace koord::sim {

CsvReader::CsvReader(std::string_view text, std::string file) : rest_(text), file_(std::move(file)) {
  constexpr std::string_view separators = ",;\t", excels_hint = "sep=";
  const std::size_t hint_length = excels_hint.size() + 1;
  if (rest_.starts_with(excels_hint) && rest_.find_first_of("\r\n") == hint_length &&
      separators.find(rest_[excels_hint.size()]) != std::string_view::npos) {
    separator_ = rest_[excels_hint.size()];
    rest_.remove_prefix(hint_length);
    skip_line_end();
    return;
  }
  // The names of the columns, which come first, have none of them.
  if (const std::size_t first = rest_.find_first_of(separators); first != std::string_view::npos)
    separator_ = rest_[first];
}

void CsvReader::fail(std::string message) const {
  throw Error::bad_input(std::move(message), {file_, first_line_, fmt::format("row {}", row_)});
}

void CsvReader::skip_line_end() {
  if (rest_.empty()) return;
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
  ++line_;
}

std::string CsvReader::read_quoted_cell() {
  std::string cell;
  do {
    const std::size_t closing = rest_.find('"', 1);
    if (closing == std::string_view::npos) fail("a quotation mark is never closed");
    // A doubled quotation mark stands for one.
    cell += rest_.substr(1, closing);
    rest_.remove_prefix(closing + 1);
  } while (rest_.starts_with('"'));
  cell.pop_back();
  line_ += std::ranges::count(cell, '\n');
  return cell;
}

std::string CsvReader::read_cell() {
  while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  const bool is_quoted = rest_.starts_with('"');
  const std::string quoted = is_quoted ? read_quoted_cell() : "";
  const auto ends_cell = [&](char letter) { return letter == separator_ || letter == '\r' || letter == '\n'; };
  const std::string_view plain(rest_.begin(), std::ranges::find_if(rest_, ends_cell));
  rest_.remove_prefix(plain.size());
  if (is_quoted && !trim(plain).empty()) fail("there is text after a closing quotation mark");
  return std::string(trim(is_quoted ? quoted : plain));
}

bool CsvReader::read_row(std::vector<std::string>& cells) {
  constexpr std::size_t widest_sheet = 16384;
  while (!rest_.empty()) {
    ++row_;
    first_line_ = line_;
    cells.assign(1, read_cell());
    while (rest_.starts_with(separator_)) {
      if (cells.size() == widest_sheet) fail(fmt::format("passes the limit of {} cells", widest_sheet));
      rest_.remove_prefix(1);
      cells.push_back(read_cell());
    }
    skip_line_end();
    if (!std::ranges::all_of(cells, &std::string::empty)) return true;
  }
  return false;
}

}  // namespace koord::sim
