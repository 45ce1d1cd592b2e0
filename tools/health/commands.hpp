#pragma once

#include "common/command.hpp"
#include "health/model/status.hpp"

/// The verbs of `koordctl health`.
namespace koord::health {

/// An exit code set here replaces koordctl's own: a monitoring system has its convention.
void define_check(cli::Command command, std::optional<int>& plugin_exit_code);
void define_list(cli::Command command);
void define_fleet(cli::Command command);
void define_ack(cli::Command command);
void define_history(cli::Command command);
void define_silence(cli::Command command);
void define_unsilence(cli::Command command);

/// Tells a monitoring system that the checks did not run, and returns the exit code by which it knows that.
int report_failure_as_plugin(std::string_view format, std::string_view why);

/// --fail-on
struct FailOnOption {
  std::string word = "critical";

  void add_to(cli::Command command) {
    command.option("--fail-on", "STATUS", word, "The status that gives exit code 1").one_of({"warning", "critical"});
  }
  Status status() const { return word == "warning" ? Status::warning : Status::critical; }
};

}  // namespace koord::health
