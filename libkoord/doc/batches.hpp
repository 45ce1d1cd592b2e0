#pragma once

#include <functional>
#include <memory>

#include "doc/input.hpp"
#include "doc/read.hpp"

namespace koord::doc {

/// Some items of a long list, on their way from text to a Sink. One is used again and again.
class Batch {
 public:
  /// With its tree, a batch stays in a core's own cache.
  static constexpr std::size_t usual_bytes = 48 << 10;
  /// An item of a rare size is left to the caller.
  static constexpr std::size_t largest_item = 4 << 20;

  virtual ~Batch() = default;

  /// Takes the next items. Returns false, having taken nothing, if too little is left.
  virtual bool fill(Input& input) = 0;
  /// Parses and prepares them, on any thread. Faults are left for later, to be met in their order.
  virtual void work() noexcept = 0;
  /// Gives the items to the sink. Returns false, having given none, if they cannot be read apart from the rest.
  virtual bool deliver() = 0;
  /// The text that fill() took. A kind whose deliver() never fails need not say.
  virtual std::string_view taken_text() const { return {}; }
};

/// What a sink works out from each of some items.
class PreparedItems {
 public:
  /// The sink must outlive this.
  PreparedItems(std::string file, const Sink& sink) : file_(std::move(file)), sink_(sink) {}

  /// On any thread. The items must last until they are delivered.
  void prepare(std::span<const Value> items) noexcept;
  void deliver() const;

 private:
  std::string file_;
  const Sink& sink_;
  std::span<const Value> items_;
  std::vector<std::unique_ptr<Prepared>> prepared_;
};

/// Works on batches on all cores, and delivers them in order. `input` starts at an item, and is left at the first one
/// that was not delivered.
void read_in_batches(Input& input, const std::function<std::unique_ptr<Batch>()>& make_batch);

}  // namespace koord::doc
