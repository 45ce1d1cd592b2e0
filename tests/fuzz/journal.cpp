#include "hook/apply/journal.hpp"

#include "target.hpp"

void koord::fuzz::journal(std::string_view bytes) {
  hook::Journal journal;
  try {
    journal = hook::parse_journal(bytes, "input");
  } catch (const Error&) {
    return;
  }
  for (const auto& [where, entry] : journal) {
    const bool is_directory = where.kind == hook::Location::Kind::directory;
    require(is_directory || where.file.find('/') == std::string::npos, "an entry names one file");
    require(!is_directory || where.file.find("/containers/") != std::string::npos, "a directory is a container's");
    const bool is_in_cgroup =
        where.kind == hook::Location::Kind::cgroup_file || where.kind == hook::Location::Kind::cookies;
    require(!is_in_cgroup || ("/" + where.cgroup + "/").find("/../") == std::string::npos,
            "a cgroup is under the root");
  }
  const std::string text = hook::journal_text(journal);
  require(hook::journal_text(hook::parse_journal(text, "written")) == text, "a journal reads back");
}
