#pragma once

#include "base/output.hpp"
#include "doc/writer.hpp"
#include "health/model/changes.hpp"

/// The forms of --on-change and `health history`.
namespace koord::health {

/// The changes that a sweep found, and then its verdict as a whole.
void write_news_table(Output& out, const std::vector<StatusChange>& news, const Report& report);
void write_news_json(Output& out, const std::vector<StatusChange>& news, const Report& report, bool on_one_line);

void write_table(Output& out, const History& history);
void write_json(Output& out, const History& history);

/// The member `changes`, which the state stores too.
void write_changes_member(doc::Writer& json, const std::vector<StatusChange>& changes);

}  // namespace koord::health
