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

/// In the order in which a pod meets them.
constexpr Point all_points[point_count] = {Point::pre_enqueue, Point::queue_sort, Point::pre_filter, Point::filter,
                                           Point::post_filter, Point::pre_score,  Point::score,      Point::reserve,
                                           Point::permit,      Point::pre_bind,   Point::bind,       Point::post_bind};

/// The keys under a profile's `plugins`, by Point.
constexpr std::string_view point_keys[point_count] = {"preEnqueue", "queueSort", "preFilter", "filter",
                                                      "postFilter", "preScore",  "score",     "reserve",
                                                      "permit",     "preBind",   "bind",      "postBind"};
/// The names in kube-scheduler's messages, by Point.
constexpr std::string_view point_names[point_count] = {"PreEnqueue", "QueueSort", "PreFilter", "Filter",
                                                       "PostFilter", "PreScore",  "Score",     "Reserve",
                                                       "Permit",     "PreBind",   "Bind",      "PostBind"};

constexpr std::string_view key_of(Point point) { return point_keys[static_cast<int>(point)]; }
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

/// The points that run for a pod that has feasible nodes, to choose among them.
constexpr Points scoring_points{Point::pre_score, Point::score};
/// The points that run on the chosen node.
constexpr Points binding_points{Point::reserve, Point::permit, Point::pre_bind, Point::bind, Point::post_bind};

}  // namespace koord::sim
