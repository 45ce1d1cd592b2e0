#include <algorithm>
#include <cstdlib>
#include <span>

#include "health/commands.hpp"

namespace {

struct Verb {
  const char* name;
  const char* summary;
  void (*define)(koord::cli::Command);
};

constexpr Verb verbs[] = {
    {"list", "List the checks and their thresholds", koord::health::define_list},
    {"fleet", "List the cluster's sick and silent nodes", koord::health::define_fleet},
    {"ack", "Acknowledge the faults that do not heal by themselves", koord::health::define_ack},
    {"history", "List the recent changes of the checks' statuses", koord::health::define_history},
    {"silence", "Keep a check from alerting until a time", koord::health::define_silence},
    {"unsilence", "End a silence early", koord::health::define_unsilence},
};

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
  const int code = cli::run(argc, argv, "koordctl health", "Say whether this node is well, and what is wrong with it",
                            [&](cli::Command command) {
                              health::define_check(command, plugin_exit_code);
                              for (const Verb& verb : verbs) {
                                const cli::Command subcommand = command.subcommand(verb.name, verb.summary);
                                // Setting up options is a good part of what a sweep costs.
                                if (std::count(argv + 1, argv + argc, std::string_view(verb.name)) > 0)
                                  verb.define(subcommand);
                              }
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
