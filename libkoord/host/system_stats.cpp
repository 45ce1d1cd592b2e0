#include "host/system_stats.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "host/proc_text.hpp"

namespace koord::host {

std::optional<LoadAverage> parse_loadavg(std::string_view text) {
  Words words(text);
  const auto one = parse_real(words.next());
  const auto five = parse_real(words.next());
  const auto fifteen = parse_real(words.next());
  const std::vector<std::string_view> tasks = split(words.next(), "/");
  const auto threads = tasks.size() == 2 ? parse_counter(tasks[1]) : std::nullopt;
  if (!one || !five || !fifteen || !threads || *five < 0) return std::nullopt;
  return LoadAverage{*one, *five, *fifteen, *threads};
}

std::optional<CpuTimes> parse_cpu_times(std::string_view text) {
  CpuTimes times;
  for (const std::string_view line : split(text, "\n")) {
    if (!line.starts_with("cpu")) continue;
    Words words(line);
    if (words.next() != "cpu") {
      ++times.online_cpus;
      continue;
    }
    for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
      const auto ticks = parse_counter(word);
      if (!ticks) return std::nullopt;
      times.ticks.push_back(*ticks);
    }
  }
  if (times.ticks.size() <= CpuTimes::idle) return std::nullopt;
  times.ticks.resize(CpuTimes::columns);
  return times;
}

std::optional<std::uint64_t> find_counter(std::string_view text, std::string_view key) {
  for (const std::string_view line : split(text, "\n")) {
    if (Words words(line); words.next() == key) return words.next_counter();
  }
  return std::nullopt;
}

std::optional<Memory> parse_meminfo(std::string_view text) {
  const auto bytes = [text](std::string_view key) -> std::optional<std::uint64_t> {
    constexpr std::uint64_t most_kibibytes = std::uint64_t{1} << 50;  // so that bytes fit in an int64
    const auto kibibytes = find_counter(text, key);
    return kibibytes && *kibibytes < most_kibibytes ? std::optional(*kibibytes * 1024) : std::nullopt;
  };
  const std::uint64_t total = bytes("MemTotal:").value_or(0);
  const std::optional<std::uint64_t> available = bytes("MemAvailable:");
  const std::uint64_t huge_pages = bytes("Hugetlb:").value_or(0);
  if (total <= huge_pages || !available) return std::nullopt;
  return Memory{total, *available, huge_pages};
}

std::optional<Pressure> parse_pressure(std::string_view text) {
  constexpr std::string_view minute = "avg60=";
  Pressure pressure;
  for (const std::string_view line : split(trim(text), "\n")) {
    Words words(line);
    const std::string_view kind = words.next();
    const std::string_view average = words.skip(1).next();
    const auto percent = average.starts_with(minute) ? parse_real(average.substr(minute.size())) : std::nullopt;
    if (!percent || (kind != "some" && kind != "full")) return std::nullopt;
    if (kind == "some") pressure.some = percent;
    if (kind == "full") pressure.full = percent;
  }
  return pressure.some || pressure.full ? std::optional(pressure) : std::nullopt;
}

std::optional<OpenFiles> parse_file_nr(std::string_view text) {
  Words words(text);
  const auto allocated = words.next_counter();
  const auto unused = words.next_counter();
  const auto most = words.next_counter();
  if (!allocated || !unused || !most || *most == 0) return std::nullopt;
  return OpenFiles{*allocated - std::min(*allocated, *unused), *most};
}

std::optional<std::uint64_t> parse_single_counter(std::string_view text) { return parse_counter(trim(text)); }

std::optional<std::uint64_t> parse_conntrack_entries(std::string_view text) {
  // After the heading comes a line for each CPU, in hexadecimal. All repeat the same total.
  const std::vector<std::string_view> lines = split(text, "\n");
  if (lines.size() < 2 || Words(lines[0]).next() != "entries") return std::nullopt;
  const std::string_view word = Words(lines[1]).next();
  std::uint64_t entries = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), entries, 16);
  return error == std::errc() && end == word.data() + word.size() ? std::optional(entries) : std::nullopt;
}

}  // namespace koord::host
