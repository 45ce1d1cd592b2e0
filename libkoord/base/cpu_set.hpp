#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace koord {

/// A set of CPU (or NUMA node) numbers, as the kernel and Kubernetes list them: "0-3,8".
class CpuSet {
 public:
  /// Eight times what a kernel can be built for. It bounds the memory that a list from an annotation can take.
  static constexpr int limit = 65536;

  /// Takes any order, overlaps, and white space around the parts. An empty text is the empty set.
  static std::optional<CpuSet> parse(std::string_view list);

  /// Numbers must be in [0, limit).
  void add(int cpu) { add_range(cpu, cpu); }
  void add_range(int first, int last);

  bool empty() const { return words_.empty(); }
  int size() const;
  bool contains(int cpu) const;
  bool contains(const CpuSet& other) const { return (other - *this).empty(); }
  /// In increasing order.
  std::vector<int> members() const;
  /// The shortest form, which is the kernel's.
  std::string text() const;

  CpuSet& operator|=(const CpuSet& other);
  CpuSet& operator&=(const CpuSet& other);
  CpuSet& operator-=(const CpuSet& other);
  friend CpuSet operator|(CpuSet left, const CpuSet& right) { return left |= right; }
  friend CpuSet operator&(CpuSet left, const CpuSet& right) { return left &= right; }
  friend CpuSet operator-(CpuSet left, const CpuSet& right) { return left -= right; }
  bool operator==(const CpuSet&) const = default;

 private:
  void drop_empty_words();

  std::vector<std::uint64_t> words_;  // the last is never 0
};

}  // namespace koord
