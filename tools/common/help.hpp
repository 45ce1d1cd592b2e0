#pragma once

#include <string>
#include <vector>

namespace koord::cli {

/// What --help says of one command.
struct Help {
  struct Entry {
    std::string name;  // "-f, --file"
    std::string value_name;
    std::string summary;
  };

  struct Group {
    std::string title;
    /// Only the entries' names are listed, and the rest is left to the manual.
    bool is_brief = false;
    std::vector<Entry> entries;
  };

  std::string summary;
  std::vector<std::string> usages;
  std::vector<Group> groups;
  std::vector<std::string> examples;
  std::string manual_page;
};

/// Wrapped at 100 columns, apart from the examples, which are to be copied.
std::string help_text(const Help& help);

}  // namespace koord::cli
