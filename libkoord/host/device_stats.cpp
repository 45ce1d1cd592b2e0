#include "host/device_stats.hpp"

#include <array>

#include "base/text.hpp"
#include "host/proc_text.hpp"

namespace koord::host {
namespace {

/// Up to `most` counters, of which `least` must be there. Later kernels add columns at the end.
template <std::size_t least, std::size_t most>
std::optional<std::array<std::uint64_t, most>> take_counters(Words& words) {
  std::array<std::uint64_t, most> counters{};
  for (std::size_t i = 0; i < most; ++i) {
    const std::string_view word = words.next();
    if (word.empty() && i >= least) break;
    const auto counter = parse_counter(word);
    if (!counter) return std::nullopt;
    counters[i] = *counter;
  }
  return counters;
}

}  // namespace

std::optional<std::vector<DiskStats>> parse_diskstats(std::string_view text) {
  // The columns after the name, as in Documentation/admin-guide/iostats.rst.
  enum {
    reads = 0,
    read_sectors = 2,
    writes = 4,
    written_sectors = 6,
    in_flight = 8,
    busy = 9,
    weighted = 10,
    discards = 11,
    flushes = 15
  };
  std::vector<DiskStats> disks;
  for (const std::string_view line : split(text, "\n")) {
    if (trim(line).empty()) continue;
    Words words(line);
    const std::string_view name = words.skip(2).next();
    const auto taken = take_counters<weighted + 1, flushes + 1>(words);
    if (!taken) return std::nullopt;
    const auto& column = *taken;
    disks.push_back({.name = std::string(name),
                     .completed = column[reads] + column[writes] + column[discards] + column[flushes],
                     .sectors = column[read_sectors] + column[written_sectors],
                     .in_flight = column[in_flight],
                     .busy_ms = column[busy],
                     .weighted_ms = column[weighted]});
  }
  return disks;
}

std::optional<std::vector<InterfaceStats>> parse_net_dev(std::string_view text) {
  enum { received = 0, sent = 8 };
  if (trim(text).empty()) return std::nullopt;
  std::vector<InterfaceStats> interfaces;
  for (const std::string_view line : split(text, "\n")) {
    const std::size_t colon = line.rfind(':');
    if (colon == std::string_view::npos) {
      if (trim(line).empty() || line.find('|') != std::string_view::npos) continue;
      return std::nullopt;
    }
    Words words(line.substr(colon + 1));
    const auto column = take_counters<sent + 1, sent + 1>(words);
    if (!column) return std::nullopt;
    interfaces.push_back({std::string(trim(line.substr(0, colon))), (*column)[received], (*column)[sent]});
  }
  return interfaces;
}

std::optional<std::uint64_t> parse_link_speed(std::string_view text) {
  const auto speed = parse_counter(trim(text));
  if (!speed || *speed == 0 || *speed == UINT16_MAX || *speed >= UINT32_MAX) return std::nullopt;
  return speed;
}

}  // namespace koord::host
