#include "base/cpu_set.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/text.hpp"

namespace koord {
namespace {

constexpr int word_bits = 64;

std::optional<int> parse_cpu(std::string_view text) {
  unsigned cpu = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), cpu);
  if (fault != std::errc() || end != text.data() + text.size() || cpu >= CpuSet::limit) return std::nullopt;
  return static_cast<int>(cpu);
}

}  // namespace

std::optional<CpuSet> CpuSet::parse(std::string_view list) {
  CpuSet set;
  for (const std::string_view part : split(trim(list), ",")) {
    const std::size_t dash = part.find('-');
    const std::optional<int> first = parse_cpu(trim(part.substr(0, dash)));
    const std::optional<int> last = dash == std::string_view::npos ? first : parse_cpu(trim(part.substr(dash + 1)));
    if (!first || !last || *first > *last) return std::nullopt;
    set.add_range(*first, *last);
  }
  return set;
}

void CpuSet::add_range(int first, int last) {
  if (first > last) return;
  words_.resize(std::max<std::size_t>(words_.size(), last / word_bits + 1));
  for (int word = first / word_bits; word <= last / word_bits; ++word) {
    const int low = std::max(first - word * word_bits, 0);
    const int high = std::min(last - word * word_bits, word_bits - 1);
    words_[word] |= (~std::uint64_t{0} << low) & (~std::uint64_t{0} >> (word_bits - 1 - high));
  }
}

int CpuSet::size() const {
  int count = 0;
  for (const std::uint64_t word : words_) count += std::popcount(word);
  return count;
}

bool CpuSet::contains(int cpu) const {
  const auto word = static_cast<std::size_t>(cpu / word_bits);
  return cpu >= 0 && word < words_.size() && ((words_[word] >> (cpu % word_bits)) & 1) != 0;
}

std::vector<int> CpuSet::members() const {
  std::vector<int> cpus;
  for (std::size_t index = 0; index < words_.size(); ++index) {
    for (std::uint64_t rest = words_[index]; rest != 0; rest &= rest - 1) {
      cpus.push_back(static_cast<int>(index) * word_bits + std::countr_zero(rest));
    }
  }
  return cpus;
}

std::string CpuSet::text() const {
  const std::vector<int> cpus = members();
  std::string list;
  for (std::size_t first = 0; first < cpus.size();) {
    std::size_t last = first;
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    if (first > 0) list += ',';
    list += std::to_string(cpus[first]);
    if (last > first) list.append("-").append(std::to_string(cpus[last]));
    first = last + 1;
  }
  return list;
}

CpuSet& CpuSet::operator|=(const CpuSet& other) {
  words_.resize(std::max(words_.size(), other.words_.size()));
  for (std::size_t index = 0; index < other.words_.size(); ++index) words_[index] |= other.words_[index];
  return *this;
}

CpuSet& CpuSet::operator&=(const CpuSet& other) {
  words_.resize(std::min(words_.size(), other.words_.size()));
  for (std::size_t index = 0; index < words_.size(); ++index) words_[index] &= other.words_[index];
  drop_empty_words();
  return *this;
}

CpuSet& CpuSet::operator-=(const CpuSet& other) {
  const std::size_t shared = std::min(words_.size(), other.words_.size());
  for (std::size_t index = 0; index < shared; ++index) words_[index] &= ~other.words_[index];
  drop_empty_words();
  return *this;
}

void CpuSet::drop_empty_words() {
  while (!words_.empty() && words_.back() == 0) words_.pop_back();
}

}  // namespace koord
