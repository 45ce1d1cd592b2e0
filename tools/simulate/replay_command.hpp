#pragma once

#include "simulate/options.hpp"

namespace koord::simulate {

void define_replay(cli::Command command);

/// For each question that can be about a replay.
cli::Option add_trace_option(cli::Command command, std::string& file);

}  // namespace koord::simulate
