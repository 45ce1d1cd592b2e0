#include "health/sources/journal.hpp"

#include "base/child.hpp"
#include "base/text.hpp"
#include "health/sources/node_view.hpp"

namespace koord::health {

std::optional<RestartsByUnit> count_logged_restarts(const NodeView& node, Duration lookback) {
  // As sd_booted(3) tells that systemd runs.
  if (!node.root().is_this_machine() || !node.root().exists("/run/systemd/system")) return RestartsByUnit();
  // SD_MESSAGE_UNIT_RESTART_SCHEDULED. journald sets _PID itself, so no other process can forge such an entry.
  const Expected<ChildResult> journal =
      run_child({.command = {"journalctl", "--system", "--boot", "--quiet", "--output=export", "--output-fields=UNIT",
                             fmt::format("--since=-{}s", std::chrono::ceil<std::chrono::seconds>(lookback).count()),
                             "MESSAGE_ID=5eb03494b6584870a536b337290809b3", "_PID=1"},
                 .deadline = node.end_of_wait(node.environment().timeout),
                 .most_output = 16 << 20,
                 .is_awaited_after_kill = true});
  if (!journal || journal->end != ChildResult::End::exited || journal->code != 0) return std::nullopt;
  return parse_restarts(journal->output);
}

RestartsByUnit parse_restarts(std::string_view entries) {
  constexpr std::string_view key = "UNIT=";
  RestartsByUnit restarts;
  for (const std::string_view line : split(entries, "\n")) {
    if (line.starts_with(key)) ++restarts[std::string(line.substr(key.size()))];
  }
  return restarts;
}

}  // namespace koord::health
