#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "sim/framework/classes_by_size.hpp"
#include "sim/framework/refusal.hpp"

namespace koord::sim {

/// The pods that have waited long, in one line for each priority.
///
/// kube-scheduler tries all the pods of a line whenever some pod ends. Most fail again, and so keep their order. A pass
/// here gives out the same pods in the same order, but for those that are sure to fail: the ones that are too large for
/// the room that was freed, and the ones whose like has just failed.
class Backlog {
 public:
  /// `preempts` is false if no profile has a plugin that evicts pods.
  Backlog(const World& world, bool preempts) : world_(world), catalog_(world.catalog()), preempts_(preempts) {}

  /// A pod has left the node, or a nomination has, or the node is new.
  void note_room(NodeId node);
  /// How often note_room() has been called.
  std::size_t rooms_noted() const { return freed_.size(); }
  void note_bind();
  /// For each pod that fails, whether it is in a line or not.
  void note_refusal(PodId pod, const Refusal& refusal);

  void push_front(PodId pod);
  void push_back(PodId pod);
  /// Returns whether the pod was in a line.
  bool remove(PodId pod);
  bool contains(PodId pod) const { return places_.contains(pod); }
  bool has_pods(std::int32_t priority) const;

  /// No pod of the line fitted anywhere when rooms_noted() was `since`.
  void begin_pass(std::int32_t priority, std::size_t since);
  bool is_in_pass() const { return pass_.has_value(); }
  /// Takes the next pod out of the line. `no_pod` ends the pass.
  PodId take_next();
  /// Gives a pod that has left the line during this pass its place again. Returns false for any other.
  bool put_back(PodId pod);

 private:
  /// In a line, the lowest comes first.
  using Place = std::int64_t;
  static constexpr Place no_place = INT64_MAX;

  struct ClassState {
    std::map<Place, PodId> pods;
    /// As in Refusal, and rooms_noted() when that was last seen.
    bool lacks_room = false;
    std::size_t refused_at = 0;
    /// One of its pods has failed in this pass.
    bool is_skipped = false;
    /// The place under which it is listed, in its group's tree or in its line's `others`.
    Place listed = no_place;
  };

  struct GroupState {
    /// By branch: the first place of a class there that lacks room.
    std::vector<Place> first;
    NodeSet ruled_out;
  };

  struct Line {
    std::size_t size = 0;
    /// The groups whose tree lists a class.
    std::set<std::uint32_t> groups;
    /// The classes that do not just lack room.
    std::map<Place, ClassId> others;
  };

  /// What the pods of one group could have on one node.
  struct Room {
    NodeId node;
    std::optional<std::uint32_t> revision;
    std::vector<std::int64_t> amounts;
  };

  struct Pass {
    std::int32_t priority;
    std::size_t since;
    /// That of the last pod that was given out.
    Place place = INT64_MIN;
    std::unordered_map<PodId, Place> taken;
    /// The classes that are not listed under their first pod.
    std::set<ClassId> advanced;
    std::vector<ClassId> skipped;
    /// By group, from its first use on.
    std::map<std::uint32_t, std::vector<Room>> rooms;
  };

  struct Found {
    Place place = no_place;
    ClassId pod_class = 0;
  };

  const ClassesBySize& sizes() const { return catalog_.derived<ClassesBySize>(); }
  GroupState& state_of(std::uint32_t group);
  void add(PodId pod, Place place);
  void list(ClassId id);
  void unlist(ClassId id);
  void set_leaf(ClassId id, Place place);
  void stop_skipping(bool those_that_lack_room);
  std::vector<Room>& rooms_for(std::uint32_t group);
  void measure(Room& room, const ClassesBySize::Group& group) const;
  bool has_room(std::vector<Room>& rooms, const ClassesBySize::Group& group, std::uint32_t branch) const;
  void search(std::uint32_t group, std::vector<Room>& rooms, std::uint32_t branch, Found& found);
  Found find_first();

  const World& world_;
  const Catalog& catalog_;
  bool preempts_;
  std::vector<NodeId> freed_;
  std::unordered_map<PodId, Place> places_;
  Place front_ = 0, back_ = 0;
  std::map<std::int32_t, Line> lines_;
  std::unordered_map<ClassId, ClassState> classes_;
  std::unordered_map<std::uint32_t, GroupState> groups_;
  std::optional<Pass> pass_;
};

}  // namespace koord::sim
