#include "sim/report/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/report/forms.hpp"

namespace koord::sim {
namespace {

// In the units of the picture.
constexpr double plot_width = 560, plot_height = 230;
constexpr double plot_left = 58, plot_right = 540, plot_top = 10, plot_bottom = 190;

/// One axis, with a mark at each multiple of `step`.
struct Scale {
  double low = 0, high = 0, step = 1;
  /// A mark's number counts this much, which has this name.
  double unit = 1;
  std::string_view unit_name;

  double share_of(double value) const { return (value - low) / (high - low); }
  std::vector<double> marks() const {
    std::vector<double> all;
    for (auto at = std::llround(std::ceil(low / step - 1e-9)); static_cast<double>(at) <= high / step + 1e-9; ++at)
      all.push_back(static_cast<double>(at) * step);
    return all;
  }
};

/// 1, 2 or 5 times a power of ten, for about five marks.
double round_step(double span) {
  const double power = std::pow(10, std::floor(std::log10(span / 5)));
  for (const double factor : {1, 2, 5}) {
    if (span / (factor * power) <= 6) return factor * power;
  }
  return 10 * power;
}

Scale range_of(const Plot& plot, double Plot::Point::* coordinate, bool has_zero) {
  Scale scale{has_zero ? 0 : HUGE_VAL, has_zero ? 0 : -HUGE_VAL};
  for (const Plot::Series& series : plot.series) {
    for (const Plot::Point& point : series.points) {
      scale.low = std::min(scale.low, point.*coordinate);
      scale.high = std::max(scale.high, point.*coordinate);
    }
  }
  if (scale.low > scale.high) scale = {};
  const double least_span = 1e-6 * std::abs(scale.low);
  if (scale.high - scale.low <= least_span) scale.high = scale.low + std::max(1.0, least_span);
  scale.step = round_step(scale.high - scale.low);
  return scale;
}

Scale x_scale(const Plot& plot) {
  Scale scale = range_of(plot, &Plot::Point::x, plot.axis == Plot::Axis::seconds);
  if (plot.axis == Plot::Axis::number) return scale;
  constexpr std::pair<double, std::string_view> units[] = {{1, " s"}, {60, " min"}, {3600, " h"}, {86400, " d"}};
  for (const auto& [seconds, name] : units) {
    if (seconds > 1 && scale.high < 3 * seconds) break;
    scale.unit = seconds;
    scale.unit_name = name;
  }
  scale.step = scale.unit * std::max(1.0, round_step(scale.high / scale.unit));
  return scale;
}

Scale y_scale(const Plot& plot) {
  Scale scale = range_of(plot, &Plot::Point::y, plot.starts_at_zero);
  if (plot.shows_counts) scale.step = std::max(1.0, scale.step);
  scale.low = scale.step * std::floor(scale.low / scale.step);
  scale.high = scale.step * std::ceil(scale.high / scale.step - 1e-9);
  scale.unit_name = plot.y_unit;
  return scale;
}

double x_of(double value, const Scale& scale) { return plot_left + scale.share_of(value) * (plot_right - plot_left); }
double y_of(double value, const Scale& scale) { return plot_bottom - scale.share_of(value) * (plot_bottom - plot_top); }

std::string mark_text(double value, const Scale& scale) {
  return markup_text(fmt::format("{:.7g}{}", value / scale.unit, scale.unit_name));
}

void write_axes(Output& out, const Plot& plot, const Scale& across, const Scale& up) {
  for (const double mark : up.marks()) {
    out.print(R"(<path class="rule" d="M{} {:.1f}H{}"/>)", plot_left, y_of(mark, up), plot_right);
    out.print(R"(<text x="{}" y="{:.1f}" text-anchor="end">{}</text>)", plot_left - 6, y_of(mark, up) + 4,
              mark_text(mark, up));
  }
  for (const double mark : across.marks()) {
    out.print(R"(<path class="rule" d="M{:.1f} {}v5"/>)", x_of(mark, across), plot_bottom);
    out.print(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x_of(mark, across), plot_bottom + 18,
              mark_text(mark, across));
  }
  out.print(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", (plot_left + plot_right) / 2, plot_height - 4,
            markup_text(plot.x_label));
}

void write_series(Output& out, const Plot::Series& series, std::size_t hue, const Scale& across, const Scale& up) {
  // A line of no length, with round ends, is a dot.
  const bool has_dots = series.style == Plot::Style::dots || series.points.size() == 1;
  out.print("\n<path class=\"{}\" style=\"--h:{}\" d=\"", has_dots ? "dots" : "series", hue);
  for (const Plot::Point& point : series.points) {
    const double x = x_of(point.x, across), y = y_of(point.y, up);
    if (has_dots || &point == &series.points.front()) {
      out.print("M{:.1f} {:.1f}h0", x, y);
    } else if (series.style == Plot::Style::steps) {
      out.print("H{:.1f}V{:.1f}", x, y);
    } else {
      out.print("L{:.1f} {:.1f}", x, y);
    }
  }
  out.write("\"/>");
}

}  // namespace

void write_plot(Output& out, const Plot& plot) {
  const Scale across = x_scale(plot), up = y_scale(plot);
  out.print("<figure><h2>{0}</h2><svg viewBox=\"0 0 {1} {2}\" role=\"img\" aria-label=\"{0}\">",
            markup_text(plot.heading), plot_width, plot_height);
  write_axes(out, plot, across, up);
  for (std::size_t at = 0; at < plot.series.size(); ++at) write_series(out, plot.series[at], hue_of(at), across, up);
  out.write("</svg>\n<figcaption>");
  for (std::size_t at = 0; at < plot.series.size(); ++at)
    out.print("<span><i style=\"--h:{}\"></i>{}</span> ", hue_of(at), markup_text(plot.series[at].name));
  out.write("</figcaption></figure>\n");
}

}  // namespace koord::sim
