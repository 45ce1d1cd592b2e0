#pragma once

#include <map>
#include <string>
#include <vector>

#include "hook/model/subject.hpp"
#include "hook/plan/target_node.hpp"

/// What we have changed, so that it can be taken back. koordctl-hook-state(5) describes the file.
namespace koord::hook {

struct JournalEntry {
  /// The last value that someone else put there.
  Content before;
  /// Each value that we may have left there. There are several while a write is under way. For cookies, an absent one
  /// stands for one that the kernel has yet to name.
  std::vector<Content> ours;
  Subject subject;
  std::string hook;

  /// Whether `content` is among `ours`.
  bool holds_ours(const TargetNode& target, const Location& where, const Content& content) const;
};

using Journal = std::map<Location, JournalEntry>;

/// Throws a bad-input Error for anything but a whole journal of a known version whose entries name only what we write.
Journal parse_journal(std::string_view bytes, const std::string& file_name);
/// Always in the newest version.
std::string journal_text(const Journal& journal);

void forget_what_has_gone(Journal& journal, const TargetNode& target);

}  // namespace koord::hook
