#include <cstdlib>
#include <span>

#include "health/commands.hpp"

namespace {

/// The monitoring system that the arguments name, if any, found without them having to be valid.
std::string_view plugin_format(std::span<char*> arguments) {
  std::string previous;
  for (const std::string word : arguments) {
    for (const char* format : {"nagios", "npd"}) {
      const std::string name = format;
      if (word == "-o" + name || word == "--output=" + name) return format;
      if (word == name && (previous == "-o" || previous == "--output")) return format;
    }
    previous = word;
  }
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  using namespace koord;
  std::optional<int> plugin_exit_code;
  const int code = cli::run(argc, argv, "koordctl health", "Check a node's health", [&](cli::Command command) {
    health::define_check(command, plugin_exit_code);
    health::define_list(command.subcommand("list", "List the checks and their thresholds"));
    health::define_fleet(command.subcommand("fleet", "List the cluster's sick and silent nodes"));
    health::define_ack(command.subcommand("ack", "Acknowledge the lasting faults of the kernel's log"));
    health::define_history(command.subcommand("history", "List the recent changes of the checks' statuses"));
    health::define_silence(command.subcommand("silence", "Keep a check from alerting until a time"));
    health::define_unsilence(command.subcommand("unsilence", "End a silence early"));
  });
  // To Nagios, our code for bad usage would mean that the node is critical.
  const std::string_view format = plugin_format({argv, argv + argc});
  if (code != 0 && !plugin_exit_code && !format.empty()) {
    plugin_exit_code =
        health::report_failure_as_plugin(format, "koordctl health could not run: see its standard error");
  }
  // Checks that missed the deadline may still be running, so nothing is torn down under them.
  std::_Exit(plugin_exit_code.value_or(code));
}
