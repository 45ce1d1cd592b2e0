#include "health/sources/blocking_calls.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>

namespace koord::health {
namespace {

/// How long a call may wait behind others before more threads are started.
constexpr std::chrono::milliseconds longest_queueing(20);

class RunningKeys {
 public:
  /// Never destroyed, since a call may come back while the process exits.
  static RunningKeys& instance() {
    static auto* const keys = new RunningKeys;
    return *keys;
  }

  bool claim(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    return keys_.insert(key).second;
  }

  void release(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    keys_.erase(key);
  }

 private:
  std::mutex mutex_;
  std::set<std::string> keys_;
};

CallState run_unless_blocked(const BlockingCall call) {
  if (!RunningKeys::instance().claim(call.key)) return CallState::still_blocked;
  call.run();
  RunningKeys::instance().release(call.key);
  return CallState::finished;
}

/// What the caller shares with the threads, which may outlive it.
struct CallQueue {
  std::vector<BlockingCall> calls;
  std::mutex mutex;  // guards what follows
  std::condition_variable all_done;
  std::deque<std::size_t> waiting;
  std::vector<CallState> states;
  std::size_t unfinished = 0;

  Deadline next_due() const { return calls[waiting.front()].not_before; }

  void work() {
    std::unique_lock lock(mutex);
    while (!waiting.empty()) {
      if (const Deadline due = next_due(); Clock::now() < due) {
        lock.unlock();
        std::this_thread::sleep_until(due);
        lock.lock();
        continue;
      }
      const std::size_t index = waiting.front();
      waiting.pop_front();
      lock.unlock();
      const CallState state = run_unless_blocked(std::move(calls[index]));
      lock.lock();
      states[index] = state;
      --unfinished;
      if (unfinished == 0) all_done.notify_all();
    }
  }
};

/// False if it cannot: a sick node may have no PIDs left.
bool start_thread(std::function<void()> body) {
  try {
    std::thread(std::move(body)).detach();
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

/// Returns how many it could start.
std::size_t start_workers(const std::shared_ptr<CallQueue>& queue, std::size_t wanted) {
  std::size_t started = 0;
  while (started < wanted && start_thread([queue] { queue->work(); })) ++started;
  return started;
}

/// Starts the first workers, and more whenever a call is kept waiting.
void provide_workers(const std::shared_ptr<CallQueue>& queue, std::size_t first_workers) {
  if (start_workers(queue, first_workers) == 0) queue->work();
  std::size_t more_workers = 1;
  std::unique_lock lock(queue->mutex);
  while (!queue->waiting.empty()) {
    // A call that is not due has not been kept waiting.
    const Deadline wake = std::max(queue->next_due(), Clock::now()) + longest_queueing;
    queue->all_done.wait_until(lock, wake);
    if (queue->waiting.empty() || queue->next_due() + longest_queueing > wake) continue;
    const std::size_t wanted = std::min(more_workers, queue->waiting.size());
    lock.unlock();
    start_workers(queue, wanted);
    lock.lock();
    // Doubling gets past hundreds of mounts of one dead server in a fraction of a second.
    more_workers = std::min(2 * more_workers, queue->calls.size());
  }
}

}  // namespace

std::vector<CallState> run_until_deadline(std::vector<BlockingCall> calls, Deadline deadline) {
  if (calls.empty()) return {};
  const auto queue = std::make_shared<CallQueue>();
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (calls[i].sleeps) queue->waiting.push_back(i);
  }
  const std::size_t first_workers = std::min(queue->waiting.size() + 1, calls.size());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (!calls[i].sleeps) queue->waiting.push_back(i);
  }
  queue->states.assign(calls.size(), CallState::timed_out);
  queue->unfinished = calls.size();
  queue->calls = std::move(calls);
  // On a thread of its own, since starting one blocks while another is stuck loading a library from a sick disk.
  const bool is_started = start_thread([queue, first_workers] { provide_workers(queue, first_workers); });
  // An answer without a deadline is better than none.
  if (!is_started) queue->work();

  std::unique_lock lock(queue->mutex);
  queue->all_done.wait_until(lock, deadline, [&] { return queue->unfinished == 0; });
  queue->waiting.clear();
  return queue->states;
}

}  // namespace koord::health
