#pragma once

#include "common/command.hpp"

namespace koord::simulate {

// Each adds its options and its action to the command.
void define_place(cli::Command command);
void define_capacity(cli::Command command);
void define_diff(cli::Command command);
void define_drill(cli::Command command);
void define_config(cli::Command command);

}  // namespace koord::simulate
