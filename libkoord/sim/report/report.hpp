#pragma once

#include "base/output.hpp"
#include "sim/result/answer.hpp"

namespace koord::sim {

/// The values of `-o`.
enum class Format { text, wide, json, yaml, markdown, html, junit, annotations };

/// `name` must be one of them.
Format format_named(std::string_view name);

/// How many groups of unplaced pods the format shows with their nearest nodes. With 0 it needs no groups.
std::size_t most_groups_advised(Format format);

/// Annotations are for a Placement whose pods are all explained.
void write_report(Output& out, const Answer& answer, Format format);

}  // namespace koord::sim
