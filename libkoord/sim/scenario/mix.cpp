#include "sim/scenario/mix.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace koord::sim {
namespace {

constexpr double tolerance = 1e-9;

/// A tableau of the simplex method, to maximise gains * y where rows * y <= limits and y >= 0. The limits are not
/// negative, so it starts from y = 0.
class Tableau {
 public:
  Tableau(std::vector<std::vector<double>> rows, std::span<const double> limits, std::vector<double> gains)
      : variables_(gains.size()), rows_(std::move(rows)), gains_(std::move(gains)) {
    const std::size_t width = variables_ + rows_.size() + 1;
    gains_.resize(width);
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      rows_[row].resize(width);
      rows_[row][variables_ + row] = 1;
      rows_[row].back() = limits[row];
      basis_.push_back(variables_ + row);
    }
  }

  /// False if the gain has no limit. Bland's rule of the lowest index keeps it from going in circles.
  bool maximise() {
    while (true) {
      const auto entering =
          std::find_if(gains_.begin(), gains_.end() - 1, [](double gain) { return gain > tolerance; });
      if (entering == gains_.end() - 1) return true;
      const std::size_t column = entering - gains_.begin();
      const auto tightness = [&](std::size_t row) {
        return std::pair(rows_[row].back() / rows_[row][column], basis_[row]);
      };
      std::optional<std::size_t> leaving;
      for (std::size_t row = 0; row < rows_.size(); ++row) {
        if (rows_[row][column] > tolerance && (!leaving || tightness(row) < tightness(*leaving))) leaving = row;
      }
      if (!leaving) return false;
      pivot(*leaving, column);
    }
  }

  double gain() const { return -gains_.back(); }
  /// What one more unit of the row's limit would gain.
  double worth_of(std::size_t row) const { return std::max(0.0, -gains_[variables_ + row]); }

 private:
  void pivot(std::size_t pivot_row, std::size_t column) {
    std::vector<double>& own = rows_[pivot_row];
    const double divisor = own[column];
    for (double& value : own) value /= divisor;
    const auto clear_column = [&](std::vector<double>& other) {
      const double factor = other[column];
      for (std::size_t at = 0; at < other.size(); ++at) other[at] -= factor * own[at];
    };
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (row != pivot_row) clear_column(rows_[row]);
    }
    clear_column(gains_);
    basis_[pivot_row] = column;
  }

  std::size_t variables_;
  std::vector<std::vector<double>> rows_;
  std::vector<double> gains_;
  std::vector<std::size_t> basis_;
};

double given_by(const Mix& mix, const MixRule& rule) {
  double sum = 0;
  for (std::size_t kind = 0; kind < mix.size(); ++kind) sum += rule.per_node[kind] * static_cast<double>(mix[kind]);
  return sum;
}

}  // namespace

std::int64_t MixChoices::price_of(const Mix& mix) const {
  std::int64_t price = 0;
  for (std::size_t at = 0; at < mix.size(); ++at) price += static_cast<std::int64_t>(mix[at]) * prices[at];
  return price;
}

bool MixChoices::is_preferred(const Mix& left, const Mix& right) const {
  const auto measures = [&](const Mix& mix) {
    return std::tuple(price_of(mix), std::reduce(mix.begin(), mix.end()),
                      std::inner_product(mix.begin(), mix.end(), mix.begin(), std::size_t{0}));
  };
  const auto of_left = measures(left), of_right = measures(right);
  return of_left != of_right ? of_left < of_right : left > right;
}

bool MixRule::holds_for(const Mix& mix) const { return given_by(mix, *this) >= needed * (1 - tolerance); }

/// It solves the dual of that linear programme, which has a row for each kind, and a variable for each rule and for
/// each kind's maximum. The worth of a row is then the number of nodes of its kind above the least.
std::optional<FractionalMix> cheapest_fractional_mix(std::span<const MixRule> rules, const MixChoices& choices) {
  const std::size_t kinds = choices.prices.size();
  std::vector<std::vector<double>> rows(kinds);
  std::vector<double> gains;
  for (const MixRule& rule : rules) {
    if (rule.holds_for(choices.least)) continue;
    // Bytes and cores differ by many orders of magnitude, so each rule is counted in its best kind's nodes.
    const double scale = std::ranges::max(rule.per_node);
    if (scale <= 0) return std::nullopt;
    for (std::size_t kind = 0; kind < kinds; ++kind) rows[kind].push_back(rule.per_node[kind] / scale);
    gains.push_back((rule.needed - given_by(choices.least, rule)) / scale);
  }
  const auto dearest = static_cast<double>(std::max<std::int64_t>(1, std::ranges::max(choices.prices)));
  std::vector<double> limits;
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    for (std::size_t row = 0; row < kinds; ++row) rows[row].push_back(row == kind ? -1 : 0);
    gains.push_back(-static_cast<double>(choices.most[kind] - choices.least[kind]));
    limits.push_back(static_cast<double>(choices.prices[kind]) / dearest);
  }
  Tableau tableau(std::move(rows), limits, std::move(gains));
  if (!tableau.maximise()) return std::nullopt;
  FractionalMix mix{.price = static_cast<double>(choices.price_of(choices.least)) + tableau.gain() * dearest};
  for (std::size_t kind = 0; kind < kinds; ++kind)
    mix.nodes.push_back(static_cast<double>(choices.least[kind]) + tableau.worth_of(kind));
  return mix;
}

}  // namespace koord::sim
