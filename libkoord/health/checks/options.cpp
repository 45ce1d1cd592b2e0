#include "health/checks/options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace koord::health {
namespace {

std::optional<double> decode_threshold(const doc::Field& field, Unit unit) {
  if (field.type() != doc::Type::number && field.type() != doc::Type::string) {
    field.fail("must be a number, or \"none\"");
  }
  std::string_view text = trim(field.value().text());
  if (text == "none") return std::nullopt;
  if (text.ends_with(unit_symbol(unit))) text.remove_suffix(unit_symbol(unit).size());
  // To YAML, 070 is octal.
  std::optional<double> threshold = parse_real(field.value().spelling());
  if (!threshold) threshold = parse_real(trim(text));
  if (!threshold) {
    field.fail("is not a threshold", fmt::format("write a number such as {}, or \"none\"", value_text(80, unit)));
  }
  if (*threshold < 0) field.fail("must not be negative");
  if (unit == Unit::percent && *threshold > 100) field.fail("must be a percentage, from 0 to 100");
  return threshold;
}

Thresholds decode_thresholds(const doc::Field& entry, Thresholds thresholds, Unit unit) {
  if (entry["warning"]) thresholds.warning = decode_threshold(entry["warning"], unit);
  if (entry["critical"]) thresholds.critical = decode_threshold(entry["critical"], unit);
  if (!thresholds.warning || thresholds.status_of(*thresholds.warning) != Status::critical) return thresholds;
  if (entry["warning"]) {
    entry["warning"].fail(fmt::format("{} lies beyond the critical threshold, {}",
                                      value_text(*thresholds.warning, unit), value_text(*thresholds.critical, unit)),
                          thresholds.low_is_bad ? "this check alerts below its thresholds: set critical lower"
                                                : "this check alerts above its thresholds: set critical higher");
  }
  // The user's critical threshold comes before the default warning, which moves with it.
  thresholds.warning = thresholds.critical;
  return thresholds;
}

void drop_last_slashes(std::string& pattern) {
  while (pattern.size() > 1 && pattern.ends_with('/')) pattern.pop_back();
}

}  // namespace

const Overrides::Entry* Overrides::find(const std::string& subject) const {
  const auto found =
      std::ranges::find_if(entries, [&](const Entry& entry) { return matches(entry.pattern.c_str(), subject); });
  return found == entries.end() ? nullptr : &*found;
}

const Thresholds& Overrides::of(const std::string& subject, const Thresholds& otherwise) const {
  const Entry* entry = find(subject);
  return entry != nullptr ? entry->thresholds : otherwise;
}

doc::Field CheckOptions::take(std::string_view key) {
  taken_keys_.push_back(key);
  return entry_[key];
}

Thresholds CheckOptions::take_thresholds() {
  taken_keys_.insert(taken_keys_.end(), {"warning", "critical"});
  thresholds_ = decode_thresholds(entry_, thresholds_, unit_);
  return thresholds_;
}

Overrides CheckOptions::take_overrides() {
  Overrides overrides;
  for (const doc::Field item : take("overrides").items()) {
    item.allow_only({"match", "warning", "critical"});
    overrides.entries.push_back({std::string(item["match"].string()), decode_thresholds(item, thresholds_, unit_)});
  }
  return overrides;
}

Filter CheckOptions::take_filter() { return {.include = take_texts("include"), .exclude = take_texts("exclude")}; }

Overrides CheckOptions::take_mount_overrides() {
  Overrides overrides = take_overrides();
  for (Overrides::Entry& entry : overrides.entries) drop_last_slashes(entry.pattern);
  return overrides;
}

Filter CheckOptions::take_mount_filter() {
  Filter filter = take_filter();
  for (std::string& pattern : filter.include) drop_last_slashes(pattern);
  for (std::string& pattern : filter.exclude) drop_last_slashes(pattern);
  return filter;
}

std::vector<std::string> CheckOptions::take_texts(std::string_view key) {
  const doc::Field field = take(key);
  std::vector<std::string> texts = field.type() == doc::Type::string ? std::vector{field.text()} : field.strings();
  for (std::string& text : texts) {
    text.erase(text.find_last_not_of("\r\n") + 1);
    if (text.empty()) field.fail("must not hold an empty text");
    if (text.find('\n') != std::string::npos) field.fail("has a line break, so it can never match", "write a list");
  }
  return texts;
}

std::optional<Duration> CheckOptions::take_duration(std::string_view key) {
  const doc::Field field = take(key);
  if (!field) return std::nullopt;
  const std::optional<Duration> duration =
      field.type() == doc::Type::string ? parse_duration(field.string()) : std::nullopt;
  if (!duration || *duration <= Duration::zero()) field.fail("must be a duration such as 30s or 5m");
  return duration;
}

}  // namespace koord::health
