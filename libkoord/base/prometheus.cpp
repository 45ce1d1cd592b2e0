#include "base/prometheus.hpp"

#include <cmath>

#include "base/text.hpp"

namespace koord {
namespace {

/// One byte that is not UTF-8, or an escape that the format lacks, makes node_exporter drop the whole file.
std::string prometheus_escaped(std::string_view text, bool is_quoted) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (letter == '\\' || (is_quoted && letter == '"')) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

/// The shortest text that reads back as the same number.
std::string prometheus_number(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "+Inf" : "-Inf";
  return fmt::format("{}", value);
}

}  // namespace

void PrometheusWriter::begin_metric(std::string_view name, std::string_view help) {
  metric_name_ = prefix_ + std::string(name);
  out_.print("# HELP {} {}\n", metric_name_, prometheus_escaped(help, false));
  out_.print("# TYPE {} {}\n", metric_name_, name.ends_with("_total") ? "counter" : "gauge");
}

void PrometheusWriter::sample(std::initializer_list<Label> labels, double value) {
  out_.write(metric_name_);
  char separator = '{';
  for (const Label& label : labels) {
    out_.print("{}{}=\"{}\"", separator, label.name, prometheus_escaped(label.value, true));
    separator = ',';
  }
  if (labels.size() > 0) out_.write('}');
  out_.print(" {}\n", prometheus_number(value));
}

void PrometheusWriter::metric(std::string_view name, std::string_view help, double value) {
  begin_metric(name, help);
  sample({}, value);
}

}  // namespace koord
