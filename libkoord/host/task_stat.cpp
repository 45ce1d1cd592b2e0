#include "host/task_stat.hpp"

#include <linux/capability.h>

#include "base/text.hpp"
#include "host/proc_text.hpp"

namespace koord::host {

std::optional<TaskStat> parse_task_stat(std::string_view text) {
  constexpr std::uint64_t kernel_thread_flag = 0x200000;  // PF_KTHREAD
  // The name is not escaped, so only the last parenthesis is sure to be the kernel's.
  const std::size_t open = text.find('(');
  const std::size_t close = text.rfind(')');
  if (close == std::string_view::npos || open >= close) return std::nullopt;
  Words words(text.substr(close + 1));
  const std::string_view state = words.next();
  // Fields 4, 9, 20, 22 and 24 of proc_pid_stat(5).
  const auto parent = words.next_counter();
  const auto flags = words.skip(4).next_counter();
  const auto threads = words.skip(10).next_counter();
  const auto start_ticks = words.skip(1).next_counter();
  const auto resident_pages = words.skip(1).next_counter();
  if (state.size() != 1 || !parent || !flags || !threads || !start_ticks) return std::nullopt;
  return TaskStat{.name = std::string(text.substr(open + 1, close - open - 1)),
                  .state = state[0],
                  .is_kernel_thread = (*flags & kernel_thread_flag) != 0,
                  .parent = *parent,
                  .threads = *threads,
                  .start_ticks = *start_ticks,
                  .resident_pages = resident_pages.value_or(0)};
}

bool has_full_privileges(std::string_view text) {
  bool is_root = false;
  bool is_in_nested_namespace = false;
  std::uint64_t capabilities = 0;
  // The kernel escapes a newline in the process's name.
  for (const std::string_view line : split(text, "\n")) {
    Words words(line);
    const std::string_view key = words.next();
    // The first is the real user, which a set-user-ID program keeps.
    if (key == "Uid:") is_root = words.next_counter() == 0U;
    if (key == "NSpid:") is_in_nested_namespace = !words.skip(1).next().empty();
    if (key == "CapEff:") {
      const std::string_view mask = words.next();
      std::from_chars(mask.data(), mask.data() + mask.size(), capabilities, 16);
    }
  }
  return is_root && !is_in_nested_namespace && (capabilities >> CAP_SYS_ADMIN & 1) != 0;
}

std::optional<std::uint64_t> parse_open_files_limit(std::string_view text) {
  constexpr std::string_view label = "Max open files";
  const std::size_t at = text.find(label);
  return at == std::string_view::npos ? std::nullopt : Words(text.substr(at + label.size())).next_counter();
}

std::uint64_t count_inotify_watches(std::string_view text) {
  constexpr std::string_view start = "inotify wd:";
  std::uint64_t watches = 0;
  for (std::size_t at = text.find(start); at != std::string_view::npos; at = text.find(start, at + 1)) ++watches;
  return watches;
}

}  // namespace koord::host
