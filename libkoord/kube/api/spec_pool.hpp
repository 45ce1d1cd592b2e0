#pragma once

#include <array>
#include <memory>
#include <string>
#include <unordered_map>

#include "base/hash_index.hpp"
#include "kube/api/pod_spec.hpp"

namespace koord::kube {

using SharedSpec = std::shared_ptr<const PodSpec>;

/// Gives equal specs one copy, so that they can be compared by address. Threads may share it.
class SpecPool {
 public:
  SharedSpec intern(PodSpec spec);

  /// All that a spec's tree holds but its lines, so that one which is written again need not be checked and decoded
  /// again. It is empty for a very long one, and an empty one is never found.
  static std::string written_form(const doc::Value& spec);
  /// Or null.
  SharedSpec find_written(const std::string& form) const;
  /// For a spec that has passed all checks without a note. Only a few thousand are kept.
  void add_written(std::string form, const SharedSpec& spec);

  /// Each has a lock of its own, so that the threads that decode pods seldom wait for each other.
  static constexpr std::size_t shard_count = 16;

 private:
  struct Shard {
    std::vector<SharedSpec> specs;
    HashIndex index;
    std::unordered_map<std::string, SharedSpec> by_written_form;
  };

  std::array<Shard, shard_count> shards_;
};

}  // namespace koord::kube
