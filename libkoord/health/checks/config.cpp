#include "health/checks/config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "health/checks/built_in.hpp"

namespace koord::health {
namespace {

/// A check that could run, and what the config says of it.
struct ConfigEntry {
  std::string_view name;
  const CheckKind* kind;
  std::optional<doc::Field> field;  // it is there, and null, for a key without a value
};

void check_command_name(const doc::Field& entry) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) || letter == '-' || letter == '_'; };
  if (entry.key().empty() || !std::ranges::all_of(entry.key(), is_plain)) {
    entry.fail("a command's name may hold only letters, digits, - and _");
  }
  if (std::ranges::count(built_in_checks(), entry.key(), &CheckKind::name) > 0) {
    entry.fail("a built-in check has this name");
  }
  if (entry.type() != doc::Type::object) {
    entry.fail("needs \"command\", a list of the program and its arguments", "for a shell line, use [sh, -c, LINE]");
  }
}

std::vector<ConfigEntry> list_config_entries(const doc::Field& root) {
  std::vector<std::string_view> keys = {"apiVersion", "commands"};
  std::vector<ConfigEntry> entries;
  for (const CheckKind* kind : built_in_checks()) {
    keys.push_back(kind->name);
    entries.push_back({kind->name, kind});
  }
  root.allow_only(keys);
  root["apiVersion"].choice({doc::api_version}, 0);
  for (const doc::Field member : root.members()) {
    const auto entry = std::ranges::find(entries, member.key(), &ConfigEntry::name);
    if (entry == entries.end()) continue;
    if (member.type() != doc::Type::boolean && member.type() != doc::Type::object) {
      member.fail("must be true, false or an object");
    }
    entry->field = member;
  }
  for (const doc::Field member : root["commands"].members()) {
    check_command_name(member);
    entries.push_back({member.key(), &command_check, member});
  }
  return entries;
}

/// Such a file names all the checks that are to run. One that only turns checks off does not.
bool is_list_of_booleans(const doc::Field& root) {
  bool turns_one_on = false;
  for (const doc::Field member : root.members()) {
    if (member.key() == "apiVersion") continue;
    if (member.type() != doc::Type::boolean) return false;
    if (member.boolean()) turns_one_on = true;
  }
  return turns_one_on;
}

std::set<std::string_view> names_in_only(const std::vector<std::string>& lists,
                                         const std::vector<ConfigEntry>& entries) {
  std::vector<std::string_view> known;
  for (const ConfigEntry& entry : entries) known.push_back(entry.name);
  std::set<std::string_view> names;
  for (const std::string& list : lists) {
    if (list.empty()) throw Error::bad_input("--only names no check");
    for (const std::string_view word : split(list, ",")) {
      const std::string_view name = trim(word);
      if (std::ranges::count(known, name) == 0) {
        const std::string hint = did_you_mean(name, known);
        throw Error::bad_input(fmt::format("--only: there is no check \"{}\"", name), {},
                               hint.empty() ? "see koordctl health list" : hint);
      }
      names.insert(name);
    }
  }
  return names;
}

bool is_turned_on(const doc::Field& field) {
  return field.type() == doc::Type::boolean ? field.boolean() : field["enabled"].boolean(true);
}

ConfiguredCheck set_up_check(const ConfigEntry& entry, bool is_required, bool is_in_list_of_booleans) {
  const CheckKind& kind = *entry.kind;
  const bool is_named = is_required || entry.field.has_value();
  const bool has_options = entry.field && entry.field->type() == doc::Type::object;
  CheckOptions options(has_options ? *entry.field : doc::Field(), is_named, kind.unit, kind.default_thresholds);
  AnyCheck check = kind.make(options);
  options.take("enabled");
  const bool is_listed = is_in_list_of_booleans && entry.field && entry.field->boolean();
  const bool closes_node = options.take("closesNode").boolean(is_listed || kind.role == CheckRole::closes_node);
  const doc::Field silence = options.take("silence");
  options.refuse_other_keys();
  return {.name = std::string(entry.name),
          .kind = &kind,
          .check = std::move(check),
          .thresholds = options.thresholds(),
          .closes_node = closes_node,
          .is_required = is_required,
          .silence = silence ? std::optional(Silence::decode(silence)) : std::nullopt};
}

}  // namespace

Config decode_config(const doc::Field& root, const std::vector<std::string>& only) {
  const std::vector<ConfigEntry> entries = list_config_entries(root);
  const std::set<std::string_view> required = names_in_only(only, entries);
  const bool is_list = is_list_of_booleans(root);
  Config config;
  for (const ConfigEntry& entry : entries) {
    // A check that is off is set up too, so that a slip in its options shows.
    ConfiguredCheck check = set_up_check(entry, required.contains(entry.name), is_list);
    const bool is_on = entry.field ? is_turned_on(*entry.field) : !is_list;
    if (required.empty() ? is_on : check.is_required) config.push_back(std::move(check));
  }
  if (config.empty()) root.fail("turns every check off", "turn at least one on");
  return config;
}

Config load_config(const std::string& path, const std::vector<std::string>& only) {
  if (path.empty()) return decode_config({}, only);
  return decode_config(doc::read_file(path).root(), only);
}

}  // namespace koord::health
