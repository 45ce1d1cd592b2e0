#pragma once

#include "common/command.hpp"
#include "sim/commands/options.hpp"

namespace koord::simulate {

/// Headings in the help that all questions share.
cli::Command verdict_group(cli::Command command);
cli::Command advanced_group(cli::Command command);

/// The options that say how to read a scheduler configuration, but for its file.
void add_config_options(cli::Command command, sim::ConfigOptions& options);

/// The options that every question takes, and what is done with its answer.
class Question {
 public:
  /// `more_formats` are those that only this question has.
  void add_to(cli::Command command, const std::vector<std::string>& more_formats = {});
  /// For the questions whose verdict expectations can decide.
  void add_expect_to(cli::Command command);
  /// Calls `ask`, writes its answer, and returns the verdict.
  ExitCode run(const std::function<sim::Answer(const sim::CommonOptions&)>& ask);

  /// The words after "koordctl simulate".
  static inline std::vector<std::string> arguments;

  const std::vector<std::string>& files() const { return options_.files; }

 private:
  void add_input_options(cli::Command command);
  void add_change_options(cli::Command command);
  void add_advanced_options(cli::Command command);

  sim::CommonOptions options_;
  std::optional<cli::Option> seed_;
  std::string format_ = "text";
  std::string output_file_ = "-";
};

}  // namespace koord::simulate
