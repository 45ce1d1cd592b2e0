#pragma once

#include "common/command.hpp"

/// Each adds its subcommands to `koordctl hook`.
namespace koord::hook {

/// plan, apply, undo, pause and resume.
void add_change_commands(cli::Command hook);
/// show, explain, top and doctor.
void add_look_commands(cli::Command hook);
void add_exec_command(cli::Command hook);

}  // namespace koord::hook
