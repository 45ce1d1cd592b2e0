#pragma once

#include "hook/plan/target_node.hpp"

/// The kernel's values, in the words and units that people use.
namespace koord::hook {

/// "CPU limit"
std::string setting_name(const Location& where, const TargetNode& target);
/// "1.5 CPUs", "512Mi", "none". A quota without a period is taken to be in that of its cgroup.
std::string readable_value(const Location& where, const Content& content, const TargetNode& target);
/// As the file has it, but for a memory limit that is none.
std::string raw_value(const Location& where, const Content& content);
/// "0.25 CPUs"
std::string cpus_text(double cpus);

}  // namespace koord::hook
