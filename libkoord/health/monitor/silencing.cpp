#include "health/monitor/silencing.hpp"

#include <fmt/core.h>

#include <ctime>

#include "base/text.hpp"
#include "health/monitor/state_file.hpp"

namespace koord::health {
namespace {

std::int64_t end_of_silence(const SilenceOptions& options) {
  const std::int64_t now = std::time(nullptr);
  std::int64_t end = now + std::chrono::ceil<std::chrono::seconds>(options.length).count();
  if (!options.until.empty()) end = parse_silence_end(options.until, {.field = "--until"});
  constexpr std::int64_t year = 366 * 24 * 3600;
  if (end <= now) throw Error::bad_input("a silence must end in the future", {}, "give --for 2h, or --until a time");
  if (end > now + year) throw Error::bad_input("a silence may last a year", {}, "turn the check off in the config");
  return end;
}

/// `lists` may hold several names each, with commas, as for --only.
std::vector<std::string> checks_named_in(const std::vector<std::string>& lists, const State& state) {
  std::vector<std::string_view> known;
  for (const auto& [check, trend] : state.trends) known.push_back(check);
  std::vector<std::string> names;
  for (const std::string& list : lists) {
    if (list.empty()) throw Error::bad_input("the name of a check is empty");
    for (const std::string_view word : split(list, ",")) {
      const std::string& name = names.emplace_back(trim(word));
      if (state.trends.contains(name) || state.logbook.silences.contains(name)) continue;
      const std::string hint = did_you_mean(name, known);
      throw Error::bad_input(fmt::format("the job of this state runs no check \"{}\"", name), {},
                             hint.empty() ? "it runs " + join(known, ", ") : hint);
    }
  }
  return names;
}

}  // namespace

Silence silence_checks(const SilenceOptions& options) {
  const Silence silence{.until = end_of_silence(options),
                        .reason = printable(trim(options.reason)),
                        .reopens_node = options.reopens_node};
  check_silence_reason(silence.reason, {.field = "--reason"});
  StateFile(options.state_path).edit([&](State& state) {
    for (const std::string& check : checks_named_in(options.checks, state)) state.logbook.silences[check] = silence;
  });
  return silence;
}

Silences unsilence_checks(const std::string& state_path, const std::vector<std::string>& checks) {
  Silences ended;
  StateFile(state_path).edit([&](State& state) {
    for (const std::string& check : checks_named_in(checks, state)) ended.insert(state.logbook.silences.extract(check));
  });
  return ended;
}

}  // namespace koord::health
