#include "hook/journal.hpp"

#include "target.hpp"

void koord::fuzz::journal(std::string_view bytes) {
  hook::Journal journal;
  try {
    journal = hook::parse_journal(bytes, "input");
  } catch (const Error&) {
    return;
  }
  for (const auto& [where, entry] : journal) {
    require(where.file.find('/') == std::string::npos || where.kind == hook::Location::Kind::kernel_switch,
            "an entry names one file");
    const bool is_in_cgroup =
        where.kind == hook::Location::Kind::cgroup_file || where.kind == hook::Location::Kind::cookies;
    require(!is_in_cgroup || ("/" + where.cgroup + "/").find("/../") == std::string::npos,
            "a cgroup is under the root");
  }
  const std::string text = hook::journal_text(journal);
  require(hook::journal_text(hook::parse_journal(text, "written")) == text, "a journal reads back");
}
