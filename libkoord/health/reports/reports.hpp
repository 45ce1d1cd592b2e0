#pragma once

#include "base/table.hpp"
#include "health/model/report.hpp"

/// The forms of a sweep's report. Names of processes and mounts may hold any bytes, and stay plain text in each.
namespace koord::health {

void write_table(Output& out, const Report& report);
void write_json(Output& out, const Report& report, bool on_one_line);
/// A status line with performance data, then a line for each problem.
void write_nagios(Output& out, const Report& report);
/// One line within node-problem-detector's default limit.
void write_npd(Output& out, const Report& report);
/// The text exposition format, as node_exporter's textfile collector takes it.
void write_prometheus(Output& out, const Report& report);

/// These two tell the same systems that the checks did not run.
void write_nagios_failure(Output& out, std::string_view why);
void write_npd_failure(Output& out, std::string_view why);

/// The end of a table: the fault that closes the node, if there is one, and the verdict.
void write_verdict_lines(Output& out, const Report& report);
Table::Cell status_cell(Status status, bool is_silenced);
/// "CRITICAL"
std::string upper_case_name(Status status);

}  // namespace koord::health
