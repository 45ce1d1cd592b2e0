#pragma once

#include "base/output.hpp"
#include "health/verdict.hpp"

/// The forms of a report. Names of processes and mounts may hold any bytes, and stay plain text in each.
namespace koord::health {

void write_table(Output& out, const Report& report);
void write_json(Output& out, const Report& report, bool on_one_line);
/// A status line with performance data, then a line for each problem.
void write_nagios(Output& out, const Report& report);
/// One line within node-problem-detector's default limit.
void write_npd(Output& out, const Report& report);
/// The text exposition format, as node_exporter's textfile collector takes it.
void write_prometheus(Output& out, const Report& report);

/// `text` made printable, and without the bar that to Nagios starts the performance data.
std::string without_bars(std::string_view text);
/// `text`, cut between characters to at most `bytes`, with "..." if it was cut.
std::string shortened(std::string text, std::size_t bytes);
/// "CRITICAL"
std::string shouted(Status status);

}  // namespace koord::health
