#pragma once

#include <initializer_list>
#include <string_view>

namespace koord::sim {

/// The extension points that a config names. NormalizeScore goes with `score`, and Unreserve with `reserve`.
enum class Point {
  pre_enqueue,
  queue_sort,
  pre_filter,
  filter,
  post_filter,
  pre_score,
  score,
  reserve,
  permit,
  pre_bind,
  bind,
  post_bind
};
constexpr int point_count = 12;

/// As a config spells them.
constexpr std::string_view point_keys[point_count] = {"preEnqueue", "queueSort", "preFilter", "filter",
                                                      "postFilter", "preScore",  "score",     "reserve",
                                                      "permit",     "preBind",   "bind",      "postBind"};
/// As messages do.
constexpr std::string_view point_names[point_count] = {"PreEnqueue", "QueueSort", "PreFilter", "Filter",
                                                       "PostFilter", "PreScore",  "Score",     "Reserve",
                                                       "Permit",     "PreBind",   "Bind",      "PostBind"};

constexpr std::string_view name_of(Point point) { return point_names[static_cast<int>(point)]; }

class Points {
 public:
  constexpr Points(std::initializer_list<Point> points = {}) {
    for (const Point point : points) add(point);
  }
  constexpr void add(Point point) { bits_ |= 1U << static_cast<int>(point); }
  constexpr bool has(Point point) const { return (bits_ >> static_cast<int>(point) & 1) != 0; }

 private:
  unsigned bits_ = 0;
};

}  // namespace koord::sim
