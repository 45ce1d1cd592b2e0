#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/duration.hpp"
#include "base/error.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

/// Options and subcommands. CLI11 stays behind this header, so it is compiled once for all the binaries.
namespace koord::cli {

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option required();
  Option one_of(const std::vector<std::string>& words);
  Option between(double least, double most);
  /// For a repeatable option: it takes each word up to the next option, as a shell's pattern gives them.
  Option several();
  Option excludes(Option other);
  Option needs(Option other);
  /// Valid once the action runs.
  bool given() const;

 private:
  CLI::Option* option_;
};

/// `names` is "-f,--file", or a bare word for a positional argument. A target's value at the time of the call is its
/// default, which the help shows. Targets must outlive run(). An empty value is bad usage, since it most often comes
/// from a shell variable that is not set.
class Command {
 public:
  struct Definitions;
  Command(CLI::App& app, Definitions& definitions) : app_(&app), definitions_(&definitions) {}

  /// The same command, but the options that are added through the result have this heading in the help. Options
  /// without a heading come first, and headings follow in the order of their first use.
  Command group(const std::string& title) const;
  /// As group(), for options that few need. The help lists only their names, after all others.
  Command brief_group(const std::string& title) const;

  /// Also takes `--name=false`.
  Option flag(const std::string& names, bool& target, const std::string& help);
  Option option(const std::string& names, const std::string& value_name, std::string& target, const std::string& help);
  /// Repeatable, with one value each time. A positional one takes all that remain.
  Option option(const std::string& names, const std::string& value_name, std::vector<std::string>& target,
                const std::string& help);
  Option option(const std::string& names, const std::string& value_name, std::int64_t& target, const std::string& help);
  Option option(const std::string& names, const std::string& value_name, double& target, const std::string& help);
  Option option(const std::string& names, const std::string& value_name, Duration& target, const std::string& help);

  /// An option that names a file which the command writes. Before the action runs, its value is checked against the
  /// other outputs, and against every option whose value is a FILE or a PATH: see base/file_guard.hpp. It may replace
  /// only the files that `replaceable` names.
  Option output_file(const std::string& names, std::string& target, const std::string& help,
                     const std::vector<std::string>* replaceable = nullptr);

  Command subcommand(const std::string& name, const std::string& summary);
  /// Command lines for the help. tests/test_help.py tries them.
  void examples(const std::vector<std::string>& lines);
  /// For a subcommand: its help then names the page of its own name, and not its parent's.
  void has_own_manual_page();
  /// What runs when this is the last command named. A command without an action needs a subcommand.
  void action(std::function<ExitCode()> run);

 private:
  Option in_group(CLI::Option* option) const;

  CLI::App* app_;
  Definitions* definitions_;
  std::string group_;
};

/// All of main(): parses, runs the action, and turns any fault into a message and an exit code.
/// `name` is the command as typed: "koordctl simulate".
int run(int argc, char** argv, const std::string& name, const std::string& summary,
        const std::function<void(Command)>& define);

}  // namespace koord::cli
