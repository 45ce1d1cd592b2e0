#include "common/help.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace koord::cli {
namespace {

constexpr std::size_t line_width = 100;
constexpr std::size_t summary_column = 33;

/// `text` goes on from column `indent`, and so does each further line.
std::string wrapped(std::string_view text, std::size_t indent) {
  std::vector<std::string> lines;
  for (const std::string_view word : split(text, " ")) {
    if (lines.empty() || indent + lines.back().size() + 1 + word.size() > line_width) {
      lines.emplace_back(word);
    } else {
      lines.back() += fmt::format(" {}", word);
    }
  }
  return join(lines, "\n" + std::string(indent, ' ')) + "\n";
}

std::string entry_text(const Help::Entry& entry) {
  std::string text = "  " + entry.name + (entry.value_name.empty() ? "" : " " + entry.value_name);
  if (text.size() + 2 > summary_column) {
    text += "\n" + std::string(summary_column, ' ');
  } else {
    text.resize(summary_column, ' ');
  }
  return text + wrapped(entry.summary, summary_column);
}

std::string group_text(const Help::Group& group) {
  if (group.entries.empty()) return "";
  std::string text = fmt::format("\n{}:\n", group.title);
  std::vector<std::string> names;
  for (const Help::Entry& entry : group.entries) {
    if (group.is_brief) {
      names.push_back(entry.name);
    } else {
      text += entry_text(entry);
    }
  }
  return group.is_brief ? text + "  " + wrapped(join(names, ", "), 2) : text;
}

}  // namespace

std::string help_text(const Help& help) {
  std::string text = fmt::format("{}.\n\nUsage: {}\n", help.summary, join(help.usages, "\n       "));
  for (const Help::Group& group : help.groups) text += group_text(group);
  if (!help.examples.empty()) text += fmt::format("\nExamples:\n  {}\n", join(help.examples, "\n  "));
  return text + fmt::format("\nFor details and exit codes, see man {}.\n", help.manual_page);
}

}  // namespace koord::cli
