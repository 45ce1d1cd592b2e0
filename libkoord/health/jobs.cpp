#include "health/jobs.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>

namespace koord::health {
namespace {

constexpr std::chrono::milliseconds patience(20);

class RunningKeys {
 public:
  /// Never destroyed, since a job may come back while the process exits.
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

struct Batch {
  std::vector<Job> jobs;
  std::mutex mutex;  // guards what follows
  std::condition_variable all_done;
  std::deque<std::size_t> queue;
  std::vector<Outcome> outcomes;
  std::size_t unfinished = 0;

  void work() {
    std::unique_lock lock(mutex);
    while (!queue.empty()) {
      const std::size_t index = queue.front();
      if (const Deadline due = jobs[index].not_before; Clock::now() < due) {
        lock.unlock();
        std::this_thread::sleep_until(due);
        lock.lock();
        continue;
      }
      queue.pop_front();
      lock.unlock();
      const Job job = std::move(jobs[index]);
      const bool claimed = RunningKeys::instance().claim(job.key);
      if (claimed) {
        job.run();
        RunningKeys::instance().release(job.key);
      }
      lock.lock();
      outcomes[index] = claimed ? Outcome::finished : Outcome::still_blocked;
      if (--unfinished == 0) all_done.notify_one();
    }
  }
};

/// Returns how many it could start: a sick node may have no PIDs left.
std::size_t add_workers(const std::shared_ptr<Batch>& batch, std::size_t wanted) {
  for (std::size_t started = 0; started < wanted; ++started) {
    try {
      std::thread([batch] { batch->work(); }).detach();
    } catch (const std::system_error&) {
      return started;
    }
  }
  return wanted;
}

}  // namespace

std::vector<Outcome> run_jobs(std::vector<Job> jobs, Deadline deadline) {
  if (jobs.empty()) return {};
  const auto batch = std::make_shared<Batch>();
  std::size_t sleepers = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    batch->queue.insert(jobs[i].waits ? batch->queue.begin() + sleepers++ : batch->queue.end(), i);
  }
  const std::size_t first_workers = std::min(sleepers + 1, jobs.size());
  batch->outcomes.assign(jobs.size(), Outcome::timed_out);
  batch->unfinished = jobs.size();
  batch->jobs = std::move(jobs);
  // An answer without a deadline is better than none.
  if (add_workers(batch, first_workers) == 0) batch->work();

  std::unique_lock lock(batch->mutex);
  // Doubling gets past hundreds of mounts of one dead server in a fraction of a second.
  for (std::size_t more = 1; batch->unfinished > 0 && Clock::now() < deadline;) {
    // An empty queue needs no more workers, and one whose first job is not due has not been kept waiting.
    const Deadline due = batch->queue.empty() ? deadline : batch->jobs[batch->queue.front()].not_before;
    const Deadline wake = std::min(deadline, std::max(due, Clock::now()) + patience);
    batch->all_done.wait_until(lock, wake);
    if (batch->queue.empty() || batch->jobs[batch->queue.front()].not_before + patience > wake) continue;
    add_workers(batch, std::min(more, batch->queue.size()));
    more = std::min(2 * more, batch->jobs.size());
  }
  batch->queue.clear();
  return batch->outcomes;
}

}  // namespace koord::health
