#pragma once

#include "hook/apply/command_class.hpp"

namespace koord::hook {

/// Runs `command` in the class that `request` describes, and passes signals on to it. Returns its status as a shell
/// would. Call it from a process with one thread; it leaves signals blocked.
int run_in_class(const HostPaths& paths, const Inputs& inputs, const CommandRequest& request,
                 const std::vector<std::string>& command);

}  // namespace koord::hook
