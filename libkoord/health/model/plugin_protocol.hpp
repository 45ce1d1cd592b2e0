#pragma once

#include "health/model/report.hpp"

/// The convention of the Monitoring Plugins, which the user's commands follow, and which -o nagios follows in turn.
namespace koord::health {

/// Nothing for an exit code outside the convention.
std::optional<Status> status_of_plugin_exit(int exit_code);
int plugin_exit_of(Status status);

/// The first line of a plugin's output is "TEXT | 'label'=VALUE[UNIT];... ...". This gives a reading with that text,
/// and with the first value and its unit if they are well formed.
Reading parse_plugin_output(std::string_view output);

}  // namespace koord::health
