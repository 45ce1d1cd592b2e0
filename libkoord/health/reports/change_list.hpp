#pragma once

#include "base/output.hpp"
#include "doc/writer.hpp"
#include "health/model/changes.hpp"

/// The forms of --on-change and `health history`.
namespace koord::health {

/// The changes that a sweep found, and then its verdict as a whole.
void write_news_table(Output& out, const std::vector<StatusChange>& news, const Report& report);
void write_news_json(Output& out, const std::vector<StatusChange>& news, const Report& report, bool on_one_line);

void write_history_table(Output& out, const std::vector<StatusChange>& history);
void write_history_json(Output& out, const std::vector<StatusChange>& history);

/// The member `changes`, which the history's file has too.
void write_changes_member(doc::Writer& json, const std::vector<StatusChange>& changes);

}  // namespace koord::health
