#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/system.hpp"
#include "health/jobs.hpp"

namespace koord::health {

struct CommandRun {
  std::optional<int> wait_status;  // absent if it was killed at the deadline
  std::string output;              // the start of its standard output
};

/// Runs a program without a shell, in a process group of its own, which is killed at the deadline.
Expected<CommandRun> run_command(const std::vector<std::string>& words, Deadline deadline);

/// Makes SIGINT, SIGTERM and SIGHUP kill the commands under way before they end us. In their own groups, they do not
/// get the terminal's Ctrl-C.
void end_commands_on_signals();

}  // namespace koord::health
