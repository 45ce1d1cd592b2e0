#pragma once

#include <span>

#include "sim/cluster/ids.hpp"
#include "sim/framework/status.hpp"

namespace koord::sim {

/// One reason for which a plugin refused some of the 64 nodes of a word. A node may have several, from one plugin.
struct Rejection {
  std::string_view plugin;
  /// A literal, or a text from World::keep.
  std::string_view reason;
  std::uint64_t bits;
  std::uint32_t word;
  Code code;

  bool covers(NodeId node) const { return word == node / word_bits && (bits & Bitset::bit_of(node)) != 0; }
};
using Rejections = std::vector<Rejection>;

/// The reasons that a node got, joined, with the gravest of their codes; success if it got none.
Status status_of(const Rejections& rejections, NodeId node);

/// The nodes that a filter is asked about, 64 to a lane. The filter rejects those that do not pass. Upstream asks about
/// one node at a time. Each `reason` must live as long as the run: see Rejection.
class NodeBatch {
 public:
  /// One word of a NodeSet.
  struct Lane {
    std::uint32_t word;
    std::uint64_t entered;  // passed the plugins before this one
    std::uint64_t passing;  // of those, not rejected yet

    static Lane of(NodeId node) { return {node / word_bits, Bitset::bit_of(node), Bitset::bit_of(node)}; }
  };

  static std::vector<Lane> lanes_of(const NodeSet& nodes) {
    std::vector<Lane> lanes;
    lanes.reserve(nodes.word_count());
    for (std::uint32_t word = 0; word < nodes.word_count(); ++word) {
      if (nodes.word(word) != 0) lanes.push_back({word, nodes.word(word), nodes.word(word)});
    }
    return lanes;
  }

  NodeBatch(std::span<Lane> lanes, Rejections& log) : lanes_(lanes), log_(log) {}

  std::span<Lane> lanes() const { return lanes_; }
  Rejections& log() const { return log_; }
  std::string_view plugin() const { return plugin_; }

  /// Starts a plugin's turn. False if no node is left.
  bool begin(std::string_view plugin) {
    plugin_ = plugin;
    std::uint64_t any = 0;
    for (Lane& lane : lanes_) {
      lane.entered = lane.passing;
      any |= lane.passing;
    }
    return any != 0;
  }

  /// Gives these nodes one more reason, even if this plugin has rejected them already.
  void add_reason(Lane& lane, std::uint64_t bits, Code code, std::string_view reason) {
    bits &= lane.entered;
    if (bits == 0) return;
    lane.passing &= ~bits;
    log_.push_back({plugin_, reason, bits, lane.word, code});
  }
  // In all the others, a node keeps the first reason that it got.
  void reject(Lane& lane, std::uint64_t bits, Code code, std::string_view reason) {
    add_reason(lane, bits & lane.passing, code, reason);
  }
  void reject(const NodeSet& nodes, Code code, std::string_view reason) {
    for (Lane& lane : lanes_) reject(lane, nodes.word(lane.word), code, reason);
  }
  void reject_all(Code code, std::string_view reason) {
    for (Lane& lane : lanes_) reject(lane, lane.passing, code, reason);
  }
  void keep_only(const NodeSet& nodes, Code code, std::string_view reason) {
    for (Lane& lane : lanes_) reject(lane, ~nodes.word(lane.word), code, reason);
  }
  template <typename Test>
  void reject_if(Code code, std::string_view reason, Test fails) {
    for (Lane& lane : lanes_) {
      std::uint64_t failed = 0;
      for_each_bit(lane.word, lane.passing, [&](NodeId node) { failed |= fails(node) ? Bitset::bit_of(node) : 0; });
      reject(lane, failed, code, reason);
    }
  }
  /// Calls `visit(node, refuse)` for each node that is passing; `refuse(code, reason)` adds a reason to that node.
  template <typename Visit>
  void for_each(Visit visit) {
    for (Lane& lane : lanes_) {
      for_each_bit(lane.word, lane.passing, [&](NodeId node) {
        visit(node, [&](Code code, std::string_view reason) { add_reason(lane, Bitset::bit_of(node), code, reason); });
      });
    }
  }

 private:
  std::span<Lane> lanes_;
  Rejections& log_;
  std::string_view plugin_;
};

}  // namespace koord::sim
