#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Parsers of the counters of disks and network interfaces. Each gives nothing for a text that it cannot make out.
namespace koord::host {

struct DiskStats {
  std::string name;
  std::uint64_t completed = 0;  // reads, writes, discards and flushes
  std::uint64_t sectors = 0;    // read and written, of 512 bytes
  std::uint64_t in_flight = 0;
  std::uint64_t busy_ms = 0;      // wraps at 32 bits
  std::uint64_t weighted_ms = 0;  // the queue's length summed over time; wraps at 32 bits
};
std::optional<std::vector<DiskStats>> parse_diskstats(std::string_view text);

struct InterfaceStats {
  std::string name;
  std::uint64_t received_bytes = 0;
  std::uint64_t sent_bytes = 0;
};
/// /proc/net/dev
std::optional<std::vector<InterfaceStats>> parse_net_dev(std::string_view text);

/// /sys/class/net/NAME/speed, in Mbit/s. Nothing for the values by which drivers say that they do not know.
std::optional<std::uint64_t> parse_link_speed(std::string_view text);

}  // namespace koord::host
