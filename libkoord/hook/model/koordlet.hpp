#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "doc/field.hpp"

/// What can be told of a koordlet on the same node. One that runs has limits lifted, and any tenant can take its name.
/// So only that counts as a koordlet which has the privileges to lift them itself.
namespace koord::hook {

/// The name of its container in Koordinator's chart, and of its program.
constexpr std::string_view koordlet_name = "koordlet";

/// One of koordlet's feature gates.
struct KoordletGate {
  std::string_view name;
  bool on_by_default = false;

  bool operator==(const KoordletGate&) const = default;
};

constexpr KoordletGate be_cpu_suppress{"BECPUSuppress", true};

/// What --feature-gates says, in the syntax of k8s.io/component-base/featuregate.
struct GateSettings {
  /// By name. Nothing for one that is not set to a boolean.
  std::map<std::string, std::optional<bool>, std::less<>> given;

  /// From a program's arguments, which are in the syntax of Go's flag package.
  static GateSettings of_command_line(const std::vector<std::string>& arguments);

  /// Takes "Name=bool,...".
  void add(std::string_view list);
  /// For a gate that is not named, AllBeta stands if it is on by default, and AllAlpha otherwise.
  bool is_on(KoordletGate gate) const;
  /// As add() takes it.
  std::string text() const;

  bool operator==(const GateSettings&) const = default;
};

/// The gates of the koordlet in a pod's spec. Nothing if it has none, or if the spec does not show its gates.
std::optional<GateSettings> koordlet_in_spec(const doc::Field& spec);

/// Finds a koordlet among the processes that a procfs shows.
class KoordletProcess {
 public:
  explicit KoordletProcess(std::string proc) : proc_(std::move(proc)) {}

  /// Its gates, if it runs. Unless `may_search`, only the process that was found last is looked at, which is cheap.
  std::optional<GateSettings> look(bool may_search);

 private:
  std::optional<GateSettings> gates_of(const std::string& pid) const;

  std::string proc_;
  std::string pid_;  // empty if none was found
};

}  // namespace koord::hook
