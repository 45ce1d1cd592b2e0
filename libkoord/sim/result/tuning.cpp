#include "sim/result/tuning.hpp"

#include <fmt/core.h>

#include <cmath>

namespace koord::sim {

std::string figure_text(double number) {
  const double size = std::abs(number);
  int decimals = size < 100 ? 2 : 1;
  if (size < 0.1) decimals = 3;
  std::string text = fmt::format("{:.{}f}", number, decimals);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text == "-0" ? "0" : text;
}

std::string Tuning::Goal::value_text(double value) const { return figure_text(value) + unit; }

std::string Tuning::Goal::change_text(double change) const {
  return figure_text(change) + (unit == "%" ? " points" : unit);
}

}  // namespace koord::sim
