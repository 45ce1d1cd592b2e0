#include <doctest/doctest.h>

#include "sim/framework/scheduling_queue.hpp"
#include "sim/framework/waiting_pods.hpp"

namespace koord::sim {
namespace {

/// A pod's tens are its priority.
struct SortByTens : Plugin {
  bool less(PodId left, PodId right) override { return left / 10 > right / 10; }
};

TEST_CASE("equal pods keep their order of arrival, and a late one goes by the input's order") {
  SortByTens sorter;
  SchedulingQueue queue(sorter);
  queue.add_all({3, 1, 10, 12});
  CHECK(queue.active() == std::deque<PodId>{10, 12, 3, 1});
  queue.add(11);
  CHECK(queue.active() == std::deque<PodId>{10, 11, 12, 3, 1});
}

TEST_CASE("a pod that was unreserved is retried after a bind, and any other also after a departure") {
  SortByTens sorter;
  SchedulingQueue queue(sorter);
  queue.park(1, false);
  queue.park(2, true);
  CHECK(queue.take_worth_retrying().empty());
  queue.pod_left_its_node();
  CHECK(queue.take_worth_retrying() == std::vector<PodId>{1});
  queue.pod_was_bound();
  CHECK(queue.take_worth_retrying() == std::vector<PodId>{2});
}

TEST_CASE("a pod can be activated once between two binds") {
  SortByTens sorter;
  SchedulingQueue queue(sorter);
  queue.park(1, false);
  queue.activate(1);
  REQUIRE(queue.active().size() == 1);
  queue.park(queue.pop(), false);
  queue.activate(1);
  CHECK(queue.active().empty());
  queue.pod_was_bound();
  queue.activate(1);
  CHECK(queue.active().size() == 1);
}

TEST_CASE("the earliest deadline at Permit runs out first, whichever pod came first") {
  using std::chrono::seconds;
  WaitingPods waiting;
  waiting.add({.pod = 1, .since = seconds(0), .waits = {{"Slow", seconds(60)}}});
  waiting.add({.pod = 2, .since = seconds(10), .waits = {{"Slow", seconds(60)}, {"Quick", seconds(5)}}});
  CHECK(!waiting.take_decided().has_value());
  CHECK(waiting.time_out_next().value().count() == Duration(seconds(15)).count());
  const WaitingPod first = waiting.take_decided().value();
  CHECK(first.pod == 2);
  CHECK(first.rejection.value().message == "rejected due to timeout after waiting 5s at plugin Quick");
}

}  // namespace
}  // namespace koord::sim
