#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "base/output.hpp"

namespace koord {

/// Writes Prometheus' text exposition format. Metric and label names must be valid already; help texts and label
/// values may hold any bytes. A metric whose name ends in `_total` is a counter, and any other is a gauge.
class PrometheusWriter {
 public:
  struct Label {
    std::string_view name;
    std::string_view value;
  };

  /// `prefix` starts the name of every metric: "koordctl_hook_".
  PrometheusWriter(Output& out, std::string prefix) : out_(out), prefix_(std::move(prefix)) {}

  /// Writes the HELP and TYPE lines of the metric that the next samples belong to.
  void begin_metric(std::string_view name, std::string_view help);
  /// The value keeps all its digits. No two samples of a metric may have the same labels.
  void sample(std::initializer_list<Label> labels, double value);
  /// A whole metric with one sample and no labels.
  void metric(std::string_view name, std::string_view help, double value);

 private:
  Output& out_;
  std::string prefix_;
  std::string metric_name_;
};

}  // namespace koord
