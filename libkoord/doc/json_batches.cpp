#include "doc/json_batches.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/parallel.hpp"
#include "doc/json_parser.hpp"
#include "doc/json_scanner.hpp"

namespace koord::doc {
namespace {

/// With its tree, a batch stays in a core's own cache.
constexpr std::size_t batch_bytes = 48 << 10;
/// One thread reads and cuts for all, and cannot feed more.
constexpr std::size_t most_threads = 6;

/// The length of the item that `text` starts with, up to the start of the next one; 0 if there is no next one here.
std::size_t stride_of(std::string_view text) {
  if (!text.starts_with('{')) return 0;
  const std::size_t comma = text.find_first_not_of(json_whitespace, json_value_length(text));
  if (comma == std::string_view::npos || text[comma] != ',') return 0;
  const std::size_t next = text.find_first_not_of(json_whitespace, comma + 1);
  return next != std::string_view::npos ? next : 0;
}

class Batch {
 public:
  Batch(const std::string& file, const Sink& sink) : file_(file), sink_(sink), parser_(file, sink.unwanted_key) {}

  /// Returns false, having taken nothing, if too little is left.
  bool fill(Input& input) {
    std::size_t length = 0;
    while (length < batch_bytes) {
      const std::string_view rest = input.window().substr(length);
      const std::size_t stride = stride_of(rest);
      // An item that is cut short is the only reason to read on. One of a rare size is left to the caller.
      constexpr std::size_t largest_item = 4 << 20;
      if (stride == 0 && (!ends_too_soon(rest) || rest.size() > largest_item || !input.extend())) return false;
      length += stride;
    }
    const std::string_view items = input.window().substr(0, length);
    text_.assign(1, '[').append(items.substr(0, items.rfind(','))).append(1, ']').append(Input::padding, ' ');
    line_ = input.line();
    input.consume(length);
    is_done = false;
    return true;
  }

  /// Runs on any thread. Faults are left for deliver() to meet again, in their order.
  void work() noexcept {
    prepared_.clear();
    try {
      items_ = Value();
      items_ = parser_.parse({text_.data(), text_.size() - Input::padding}, line_);
      for (const Value& item : items_.children()) {
        const Origin origin{.file = file_, .root = &item};
        prepared_.push_back(sink_.prepare_item(Field(origin)));
      }
    } catch (const std::exception&) {
      prepared_.clear();
    }
  }

  void deliver() {
    if (items_.type() != Type::array) {
      deliver_one_by_one();
      return;
    }
    prepared_.resize(items_.children().size());
    for (std::size_t at = 0; at < prepared_.size(); ++at) deliver(items_.children()[at], prepared_[at].get());
  }

  bool is_done = false;

 private:
  static bool ends_too_soon(std::string_view text) {
    const std::size_t next = text.find_first_not_of(" \t\r\n,", json_value_length(text));
    return text.starts_with('{') && next == std::string_view::npos;
  }

  void deliver(const Value& item, Prepared* prepared) const {
    const Origin origin{.file = file_, .root = &item, .prepared = prepared};
    sink_.on_item(Field(origin));
  }

  void deliver_one_by_one() {
    std::uint32_t line = line_;
    for (std::string_view rest = std::string_view(text_).substr(1);;) {
      deliver(parser_.parse(rest.substr(0, json_value_length(rest)), line), nullptr);
      const std::size_t stride = stride_of(rest);
      if (stride == 0) return;
      line += count_lines(rest.substr(0, stride));
      rest.remove_prefix(stride);
    }
  }

  const std::string& file_;
  const Sink& sink_;
  JsonParser parser_;
  std::string text_;
  std::uint32_t line_ = 0;
  Value items_;
  std::vector<std::unique_ptr<Prepared>> prepared_;
};

/// A ring of batches. The reading thread fills and delivers them, and works on one when it has nothing else to do.
class Pipeline {
 public:
  Pipeline(Input& input, const Sink& sink) : input_(input), threads_(std::min(usable_cores(), most_threads)) {
    for (std::size_t at = 0; at < 3 * threads_ - 2; ++at) ring_.emplace_back(input.name(), sink);
  }

  void run() {
    bool has_more = true;
    for (std::size_t delivered = 0;; ++delivered) {
      while (has_more && filled_ - delivered < ring_.size()) {
        has_more = slot(filled_).fill(input_);
        if (has_more) publish();
      }
      if (delivered == filled_) return;
      await(slot(delivered));
      slot(delivered).deliver();
    }
  }

 private:
  Batch& slot(std::size_t number) { return ring_[number % ring_.size()]; }

  void publish() {
    {
      const std::scoped_lock lock(mutex_);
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
    Batch& batch = slot(claimed_++);
    lock.unlock();
    batch.work();
    lock.lock();
    batch.is_done = true;
  }

  void help(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (has_work_.wait(lock, stop, [&] { return claimed_ < filled_; })) {
      work_on_next(lock);
      has_result_.notify_one();
    }
  }

  void await(const Batch& batch) {
    std::unique_lock lock(mutex_);
    while (!batch.is_done) {
      if (claimed_ < filled_) {
        work_on_next(lock);
      } else {
        has_result_.wait(lock);
      }
    }
  }

  Input& input_;
  const std::size_t threads_;
  std::deque<Batch> ring_;
  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::condition_variable has_result_;
  std::size_t filled_ = 0, claimed_ = 0;
  std::vector<std::jthread> helpers_;
};

}  // namespace

void read_json_batches(Input& input, const Sink& sink) { Pipeline(input, sink).run(); }

}  // namespace koord::doc
