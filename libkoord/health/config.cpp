#include "health/config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "doc/writer.hpp"
#include "health/sources/http_probe.hpp"

namespace koord::health {
namespace {

using doc::Field;
using doc::Type;

std::optional<double> decode_limit(const Field& field, Unit unit) {
  if (field.type() != Type::number && field.type() != Type::string) field.fail("must be a number, or \"none\"");
  std::string_view text = trim(field.value().text());
  if (text == "none") return std::nullopt;
  if (text.ends_with(unit_symbol(unit))) text.remove_suffix(unit_symbol(unit).size());
  const std::optional<double> limit = parse_real(trim(text));
  if (!limit) {
    field.fail(fmt::format("\"{}\" is not a threshold", field.value().text()),
               fmt::format("write a number such as {}, or \"none\"", value_text(80, unit)));
  }
  if (*limit < 0) field.fail("must not be negative");
  if (unit == Unit::percent && *limit > 100) field.fail("must be a percentage, from 0 to 100");
  return limit;
}

Limits decode_limits(const Field& entry, Limits limits, Unit unit) {
  if (entry["warning"]) limits.warning = decode_limit(entry["warning"], unit);
  if (entry["critical"]) limits.critical = decode_limit(entry["critical"], unit);
  if (!limits.warning || limits.judge(*limits.warning) != Status::critical) return limits;
  if (entry["warning"]) {
    entry["warning"].fail(fmt::format("{} lies beyond the critical threshold, {}", value_text(*limits.warning, unit),
                                      value_text(*limits.critical, unit)),
                          limits.low_is_bad ? "this check alerts below its thresholds: set critical lower"
                                            : "this check alerts above its thresholds: set critical higher");
  }
  limits.warning = limits.critical;
  return limits;
}

Duration decode_duration(const Field& field) {
  const std::optional<Duration> duration = field.type() == Type::string ? parse_duration(field.string()) : std::nullopt;
  if (!duration || *duration <= Duration::zero()) field.fail("must be a duration such as 30s or 5m");
  return *duration;
}

/// One text, or a list of them.
std::vector<std::string> decode_texts(const Field& field) {
  std::vector<std::string> texts = field.type() == Type::string ? std::vector{field.text()} : field.strings();
  if (std::ranges::any_of(texts, &std::string::empty)) field.fail("must not hold an empty text");
  return texts;
}

void decode_details(const Field& entry, Settings& settings) {
  std::vector<std::string_view> keys = split(settings.check->keys, " ");
  keys.emplace_back("enabled");
  entry.allow_only(keys);
  settings.limits = decode_limits(entry, settings.limits, settings.check->unit);
  settings.limits_given = entry["warning"] || entry["critical"];
  for (const Field item : entry["overrides"].items()) {
    item.allow_only({"match", "warning", "critical"});
    settings.overrides.push_back(
        {std::string(item["match"].string()), decode_limits(item, settings.limits, settings.check->unit)});
  }
  settings.include = decode_texts(entry["include"]);
  settings.exclude = decode_texts(entry["exclude"]);
  settings.ignore = decode_texts(entry["ignore"]);
  settings.warning_texts = decode_texts(entry["warningTexts"]);
  settings.critical_texts = decode_texts(entry["criticalTexts"]);
  if (entry["lookback"]) settings.lookback = decode_duration(entry["lookback"]);
  if (entry["timeout"]) settings.timeout = decode_duration(entry["timeout"]);
  settings.url = entry["url"].text();
  if (entry["url"] && !HttpAddress::parse(settings.url)) entry["url"].fail("must be like http://HOST:PORT/PATH");
}

/// Returns whether the check is on.
bool decode_entry(const Field& entry, Settings& settings) {
  settings.named = true;
  if (entry.type() == Type::boolean) return entry.boolean();
  if (entry.type() != Type::object) entry.fail("must be true, false or an object");
  decode_details(entry, settings);
  return entry["enabled"].boolean(true);
}

Settings command_settings(const Field& entry) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) || letter == '-' || letter == '_'; };
  Settings settings(command_check);
  settings.name = entry.key();
  if (settings.name.empty() || !std::ranges::all_of(settings.name, is_plain)) {
    entry.fail("a command's name may hold only letters, digits, - and _");
  }
  if (std::ranges::count(built_in_checks(), entry.key(), &Check::name) > 0)
    entry.fail("a built-in check has this name");
  if (entry.type() != Type::object || entry["command"].type() != Type::array || entry["command"].items().empty()) {
    entry.fail("needs \"command\", a list of the program and its arguments", "for a shell line, use [sh, -c, LINE]");
  }
  for (const Field word : entry["command"].items()) {
    settings.command.emplace_back(word.type() == Type::number ? word.value().text() : word.string());
  }
  return settings;
}

bool has_only_booleans(const Field& root) {
  bool any = false;
  for (const Field entry : root.members()) {
    if (entry.key() == "apiVersion") continue;
    if (entry.type() != Type::boolean) return false;
    any = true;
  }
  return any;
}

void check_top_level(const Field& root) {
  std::vector<std::string_view> keys = {"apiVersion", "commands"};
  for (const Check* check : built_in_checks()) keys.push_back(check->name);
  root.allow_only(keys);
  root["apiVersion"].choice({doc::api_version}, 0);
}

std::set<std::string> checked_names(const std::vector<std::string>& lists, const Config& all) {
  std::vector<std::string_view> known;
  for (const Settings& settings : all) known.push_back(settings.name);
  std::set<std::string> names;
  for (const std::string& list : lists) {
    if (list.empty()) throw Error::bad_input("--only names no check");
    for (const std::string_view word : split(list, ",")) {
      const std::string_view name = trim(word);
      if (std::ranges::count(known, name) == 0) {
        const std::string hint = did_you_mean(name, known);
        throw Error::bad_input(fmt::format("--only: there is no check \"{}\"", name), {},
                               hint.empty() ? "see koordctl health list" : hint);
      }
      names.emplace(name);
    }
  }
  return names;
}

}  // namespace

Config decode_config(const Field& root, const std::vector<std::string>& only) {
  check_top_level(root);
  Config config;
  for (const Check* check : built_in_checks()) config.emplace_back(*check);
  for (const Field entry : root["commands"].members()) config.push_back(command_settings(entry));

  std::set<std::string> on;
  if (!has_only_booleans(root)) {
    for (const Settings& settings : config) on.insert(settings.name);
  }
  for (const Field& section : {root, root["commands"]}) {
    for (const Field entry : section.members()) {
      const auto settings = std::ranges::find(config, entry.key(), &Settings::name);
      if (settings == config.end() || (settings->check == &command_check) != (section.key() == "commands")) continue;
      on.erase(settings->name);
      if (decode_entry(entry, *settings)) on.insert(settings->name);
    }
  }
  if (!only.empty()) {
    on = checked_names(only, config);
    for (Settings& settings : config) settings.named = true;
  }
  std::erase_if(config, [&](const Settings& settings) { return !on.contains(settings.name); });
  return config;
}

}  // namespace koord::health
