#include "hook/model/koordlet.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "host/root.hpp"
#include "host/task_stat.hpp"

namespace koord::hook {

GateSettings GateSettings::of_command_line(const std::vector<std::string>& arguments) {
  GateSettings settings;
  bool is_value_due = false;
  for (const std::string_view argument : arguments) {
    if (is_value_due) settings.add(argument);
    const std::size_t equals = argument.find('=');
    const bool is_flag = is_one_of(argument.substr(0, equals), {"-feature-gates", "--feature-gates"});
    if (is_flag && equals != std::string_view::npos) settings.add(argument.substr(equals + 1));
    is_value_due = is_flag && equals == std::string_view::npos;
  }
  return settings;
}

void GateSettings::add(std::string_view list) {
  for (const std::string_view setting : split(list, ",")) {
    if (trim(setting).empty()) continue;
    const std::size_t equals = setting.find('=');
    const std::string_view value = equals == std::string_view::npos ? "" : setting.substr(equals + 1);
    given[std::string(trim(setting.substr(0, equals)))] = parse_go_bool(trim(value));
  }
}

bool GateSettings::is_on(KoordletGate gate) const {
  auto setting = given.find(gate.name);
  if (setting == given.end()) setting = given.find(gate.on_by_default ? "AllBeta" : "AllAlpha");
  return setting == given.end() ? gate.on_by_default : setting->second.value_or(gate.on_by_default);
}

std::string GateSettings::text() const {
  std::vector<std::string> settings;
  for (const auto& [name, is_on] : given) settings.push_back(is_on ? fmt::format("{}={}", name, *is_on) : name);
  return join(settings, ",");
}

std::optional<GateSettings> koordlet_in_spec(const doc::Field& spec) {
  if (!spec["hostPID"].boolean(false)) return std::nullopt;
  for (const doc::Field container : spec["containers"].items()) {
    if (container["name"].string("") != koordlet_name) continue;
    if (!container["securityContext"]["privileged"].boolean(false)) return std::nullopt;
    std::vector<std::string> arguments = container["command"].strings();
    // A shell would hide the gates, as would a $(VARIABLE) among them.
    if (!arguments.empty() && !arguments.front().ends_with(koordlet_name)) return std::nullopt;
    for (std::string& argument : container["args"].strings()) arguments.push_back(std::move(argument));
    const GateSettings gates = GateSettings::of_command_line(arguments);
    const auto is_known = [](const auto& setting) { return setting.second.has_value(); };
    return std::ranges::all_of(gates.given, is_known) ? std::optional(gates) : std::nullopt;
  }
  return std::nullopt;
}

std::optional<GateSettings> KoordletProcess::gates_of(const std::string& pid) const {
  // The name is read first, as reading the arguments of a process that is stuck can block.
  if (trim(host::read_file(fmt::format("{}/{}/comm", proc_, pid)).value_or("")) != koordlet_name) return std::nullopt;
  if (!host::has_full_privileges(host::read_file(fmt::format("{}/{}/status", proc_, pid)).value_or("")))
    return std::nullopt;
  const std::string command_line = host::read_file(fmt::format("{}/{}/cmdline", proc_, pid)).value_or("");
  // A zombie has none.
  if (command_line.empty()) return std::nullopt;
  const std::vector<std::string_view> arguments = split(command_line, std::string_view("\0", 1));
  return GateSettings::of_command_line({arguments.begin(), arguments.end()});
}

std::optional<GateSettings> KoordletProcess::look(bool may_search) {
  if (!pid_.empty()) {
    if (std::optional<GateSettings> gates = gates_of(pid_)) return gates;
    pid_.clear();
    // It may only have been restarted.
    may_search = true;
  }
  if (!may_search) return std::nullopt;
  for (const std::string& name : host::list_directory(proc_).value_or(std::vector<std::string>())) {
    if (!parse_integer(name)) continue;
    if (std::optional<GateSettings> gates = gates_of(name)) {
      pid_ = name;
      return gates;
    }
  }
  return std::nullopt;
}

}  // namespace koord::hook
