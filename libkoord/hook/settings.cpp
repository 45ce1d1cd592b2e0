#include "hook/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "hook/gate.hpp"

namespace koord::hook {
namespace {

/// Go's spellings.
std::optional<bool> parse_bool(std::string_view word) {
  for (const std::string_view yes : {"1", "t", "T", "true", "True", "TRUE"}) {
    if (word == yes) return true;
  }
  for (const std::string_view no : {"0", "f", "F", "false", "False", "FALSE"}) {
    if (word == no) return false;
  }
  return std::nullopt;
}

}  // namespace

Features::Features(const std::vector<std::string>& words) {
  std::map<std::string_view, bool> defaults = {{be_cpu_manager, false}, {hami_monitor, false}};
  for (const Gate& gate : gates()) defaults[gate.name] = gate.on_by_default;
  std::vector<std::string_view> known = {"AllAlpha", "AllBeta"};
  for (const auto& [name, on] : defaults) known.push_back(name);

  std::map<std::string_view, bool> given;
  for (const std::string& word : words) {
    for (const std::string_view setting : split(word, ",")) {
      if (trim(setting).empty()) continue;
      const std::size_t equals = setting.find('=');
      const std::string_view name = trim(setting.substr(0, equals));
      if (std::find(known.begin(), known.end(), name) == known.end()) {
        const std::string guess = did_you_mean(name, known);
        throw Error::bad_input(fmt::format("--feature-gates: unknown gate \"{}\"", name), {},
                               guess.empty() ? "there are " + join(known, ", ") : guess);
      }
      const auto on = equals == std::string_view::npos ? std::nullopt : parse_bool(trim(setting.substr(equals + 1)));
      if (!on) throw Error::bad_input(fmt::format("--feature-gates: write {0}=true or {0}=false", name));
      given[name] = *on;
    }
  }
  for (const auto& [name, by_default] : defaults) {
    const std::string_view group = by_default ? "AllBeta" : "AllAlpha";
    if (given.contains(name) ? given[name] : given.contains(group) ? given[group] : by_default) on_.insert(name);
  }
}

}  // namespace koord::hook
