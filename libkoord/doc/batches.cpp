#include "doc/batches.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/parallel.hpp"

namespace koord::doc {
namespace {

/// One thread reads and cuts for all, and cannot feed more.
constexpr std::size_t most_threads = 6;

/// A ring of batches. The reading thread fills and delivers them, and works on one when it has nothing else to do.
class Pipeline {
 public:
  Pipeline(Input& input, const std::function<std::unique_ptr<Batch>()>& make_batch)
      : input_(input), threads_(std::min(usable_cores(), most_threads)) {
    for (std::size_t at = 0; at < 3 * threads_ - 2; ++at) ring_.push_back({make_batch()});
  }

  void run() {
    bool has_more = true;
    for (std::size_t delivered = 0;; ++delivered) {
      while (has_more && filled_ - delivered < ring_.size()) {
        has_more = slot(filled_).batch->fill(input_);
        if (has_more) publish();
      }
      if (delivered == filled_) return;
      await(slot(delivered));
      if (slot(delivered).batch->deliver()) continue;
      std::string rest;
      for (std::size_t number = delivered; number < filled_; ++number) rest += slot(number).batch->taken_text();
      input_.put_back(rest);
      return;
    }
  }

 private:
  struct Slot {
    std::unique_ptr<Batch> batch;
    bool is_done = false;
  };

  Slot& slot(std::size_t number) { return ring_[number % ring_.size()]; }

  void publish() {
    {
      const std::scoped_lock lock(mutex_);
      slot(filled_).is_done = false;
      ++filled_;
    }
    has_work_.notify_one();
    try {
      if (filled_ < threads_) helpers_.emplace_back([this](const std::stop_token& stop) { help(stop); });
    } catch (const std::system_error&) {
      // At a limit on tasks, the reading thread does all the work.
    }
  }

  void work_on_next(std::unique_lock<std::mutex>& lock) {
    Slot& claimed = slot(claimed_++);
    lock.unlock();
    claimed.batch->work();
    lock.lock();
    claimed.is_done = true;
  }

  void help(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (has_work_.wait(lock, stop, [&] { return claimed_ < filled_; })) {
      work_on_next(lock);
      has_result_.notify_one();
    }
  }

  void await(const Slot& awaited) {
    std::unique_lock lock(mutex_);
    while (!awaited.is_done) {
      if (claimed_ < filled_) {
        work_on_next(lock);
      } else {
        has_result_.wait(lock);
      }
    }
  }

  Input& input_;
  const std::size_t threads_;
  std::vector<Slot> ring_;
  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::condition_variable has_result_;
  std::size_t filled_ = 0, claimed_ = 0;
  std::vector<std::jthread> helpers_;
};

}  // namespace

void PreparedItems::prepare(std::span<const Value> items) noexcept {
  items_ = items;
  prepared_.clear();
  try {
    for (const Value& item : items) {
      const Origin origin{.file = file_, .root = &item};
      prepared_.push_back(sink_.prepare_item(Field(origin)));
    }
  } catch (const std::exception&) {
    prepared_.clear();
  }
}

void PreparedItems::deliver() const {
  for (std::size_t at = 0; at < items_.size(); ++at) {
    Prepared* prepared = at < prepared_.size() ? prepared_[at].get() : nullptr;
    const Origin origin{.file = file_, .root = &items_[at], .prepared = prepared};
    sink_.on_item(Field(origin));
  }
}

void read_in_batches(Input& input, const std::function<std::unique_ptr<Batch>()>& make_batch) {
  Pipeline(input, make_batch).run();
}

}  // namespace koord::doc
