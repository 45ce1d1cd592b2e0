#include "sim/framework/record_store.hpp"

#include <cstring>
#include <type_traits>
#include <vector>

namespace koord::sim {
namespace {

/// Takes a record apart into bytes, or puts one together from them, so that both follow one list of its members.
/// Views are kept as addresses, as the bytes never leave this process.
class RecordBytes {
 public:
  RecordBytes() = default;
  explicit RecordBytes(std::string bytes) : bytes_(std::move(bytes)), is_reading_(true) {}

  std::string_view bytes() const { return bytes_; }

  void pass(AttemptRecord& record) {
    auto& [calls, limits, filters, scanned, rejections, with_own_status, feasible, scored, scores, tied, chosen,
           took_nominated_node, nominated, changes, replies, custom_results] = record;
    pass_all(calls, limits, filters, scanned, rejections, with_own_status, feasible, scored, scores, tied, chosen,
             took_nominated_node, nominated, changes, replies, custom_results);
  }

 private:
  void pass(AttemptRecord::Call& call) {
    pass_all(call.point, call.plugin, call.status.code, call.status.message, call.timeout);
  }
  void pass(AttemptRecord::Limit& limit) { pass_all(limit.plugin, limit.nodes); }
  void pass(AttemptRecord::PluginScores& scores) {
    pass_all(scores.plugin, scores.weight, scores.raw, scores.normalized);
  }
  void pass(AttemptRecord::Change& change) {
    pass_all(change.point, change.plugin, change.node, change.own, change.changed);
  }
  void pass(AttemptRecord::Reply& reply) { pass_all(reply.verb, reply.extender, reply.body); }
  void pass(ScoreList& list) { pass_all(list.lowest, list.above_lowest, list.whole); }

  void pass(NodeSet& nodes) {
    const std::size_t words = passed_size(nodes.word_count());
    if (is_reading_) nodes = NodeSet(words * word_bits);
    for (std::uint32_t word = 0; word < words; ++word) pass(nodes.word(word));
  }

  void pass(std::string& text) {
    text.resize(passed_size(text.size()));
    pass_bytes(text.data(), text.size());
  }

  void pass(std::optional<std::string>& text) {
    if (passed_size(text ? 1 : 0) == 0) return;
    if (is_reading_) text.emplace();
    pass(*text);
  }

  void pass(std::map<std::string, std::string>& map) {
    std::vector<std::pair<std::string, std::string>> entries(map.begin(), map.end());
    entries.resize(passed_size(entries.size()));
    for (auto& [key, value] : entries) pass_all(key, value);
    if (is_reading_) map.insert(entries.begin(), entries.end());
  }

  template <typename T>
  void pass(std::vector<T>& items) {
    items.resize(passed_size(items.size()));
    if constexpr (std::is_trivially_copyable_v<T>) {
      pass_bytes(items.data(), items.size() * sizeof(T));
    } else {
      for (T& item : items) pass(item);
    }
  }

  template <typename T>
    requires std::is_trivially_copyable_v<T>
  void pass(T& value) {
    pass_bytes(&value, sizeof value);
  }

  template <typename... Parts>
  void pass_all(Parts&... parts) {
    (pass(parts), ...);
  }

  /// The size that is written, or the one that is read in its place.
  std::size_t passed_size(std::uint32_t size) {
    pass(size);
    return size;
  }

  void pass_bytes(void* data, std::size_t size) {
    if (size == 0) return;
    if (is_reading_) {
      std::memcpy(data, &bytes_[position_], size);
      position_ += size;
    } else {
      bytes_.append(static_cast<const char*>(data), size);
    }
  }

  std::string bytes_;
  std::size_t position_ = 0;
  bool is_reading_ = false;
};

}  // namespace

RecordStore::Key RecordStore::put(AttemptRecord record) {
  RecordBytes written;
  written.pass(record);
  return spool_.append(written.bytes());
}

AttemptRecord RecordStore::get(Key key) const {
  AttemptRecord record;
  RecordBytes(spool_.read(key)).pass(record);
  return record;
}

}  // namespace koord::sim
