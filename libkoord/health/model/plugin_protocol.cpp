#include "health/model/plugin_protocol.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace koord::health {

std::optional<Status> status_of_plugin_exit(int exit_code) {
  switch (exit_code) {
    case 0: return Status::ok;
    case 1: return Status::warning;
    case 2: return Status::critical;
    case 3: return Status::unknown;
    default: return std::nullopt;
  }
}

int plugin_exit_of(Status status) {
  switch (status) {
    case Status::ok: return 0;
    case Status::warning: return 1;
    case Status::critical: return 2;
    case Status::skipped:
    case Status::unknown: return 3;
  }
  return 3;
}

Reading parse_plugin_output(std::string_view output) {
  const std::string_view line = trim(output).substr(0, trim(output).find('\n'));
  const std::size_t bar = line.find('|');
  Reading reading{.text = std::string(trim(line.substr(0, bar)))};
  const std::size_t equals = line.find('=', bar);
  if (equals == std::string_view::npos) return reading;

  const std::string_view rest = line.substr(equals + 1);
  const std::string_view figure = rest.substr(0, rest.find_first_of("; \t\r"));
  const std::size_t number_size = figure.find_last_of(".0123456789") + 1;
  const std::string_view unit = figure.substr(number_size);
  const auto fits_a_unit = [](unsigned char letter) { return std::isalpha(letter) || letter == '%' || letter == '/'; };
  reading.value = parse_real(figure.substr(0, number_size));
  if (reading.value) reading.command_unit = std::ranges::all_of(unit, fits_a_unit) ? unit : "";
  return reading;
}

}  // namespace koord::health
