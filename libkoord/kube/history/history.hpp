#pragma once

#include <deque>
#include <functional>
#include <map>

#include "kube/read/objects.hpp"

namespace koord::kube {

/// Whether a recording has the objects of this kind. It has no workloads, as it has every pod that they made.
bool is_recorded(std::string_view kind);

/// Sums up the changes of a cluster as one list of objects, which have their times in the annotations of
/// annotations.hpp. Of each object it keeps only what a snapshot does. Times are in seconds since 1970.
class History {
 public:
  /// `annotation_prefixes` are as for a SnapshotTrimmer.
  explicit History(std::int64_t start, std::vector<std::string> annotation_prefixes = {})
      : start_(start), annotation_prefixes_(std::move(annotation_prefixes)) {}

  /// The object is new, has changed, or is only seen again. The times of one object must not go back.
  void note_object(std::int64_t time, const Object& object);
  /// It needs only the object's name and namespace.
  void note_deletion(std::int64_t time, const Object& object);
  /// How many objects have been noted. Take it before a new list of a kind, and give it to note_gone() afterwards.
  std::uint64_t sightings() const { return sightings_; }
  /// The objects of the kind that have not been noted since then are gone.
  void note_gone(std::int64_t time, std::string_view kind, std::uint64_t sightings_before);

  /// In the order in which they were first seen. `line` is that of the version which was kept.
  void for_each_object(const std::function<void(const std::string& json, std::uint32_t line)>& visit) const;

 private:
  struct Life {
    std::string kind, name, uid;
    /// Empty until there is a version that a replay can use.
    std::string json;
    std::uint32_t line = 0;
    /// A pod that was on a node at the start, or a node that was there.
    bool is_from_start = false;
    /// When a pod came to the scheduler or a node into service, when a pod was bound, and when either was gone.
    std::int64_t arrival = 0;
    std::optional<std::int64_t> bound, end;
    std::uint64_t last_sighting = 0;
  };

  Life& life_of(const Object& object);
  bool was_there_at_start(std::int64_t time, const Object& object) const;
  void keep_version(Life& life, const Object& object) const;
  void note_pod(std::int64_t time, const Object& pod, Life& life) const;
  void note_node(std::int64_t time, const Object& node, Life& life) const;
  std::string patch_for(const Life& life) const;

  std::int64_t start_;
  std::vector<std::string> annotation_prefixes_;
  std::deque<Life> lives_;
  std::uint64_t sightings_ = 0;
  /// By kind, namespace and name: the latest life, and how many pods have had the name.
  struct Latest {
    Life* life = nullptr;
    std::size_t count = 0;
  };
  std::map<std::string, Latest> latest_;
};

}  // namespace koord::kube
