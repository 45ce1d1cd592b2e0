#include "kube/api/spec_pool.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

namespace koord::kube {
namespace {

constexpr std::size_t longest_written_form = 4096;

/// The lowest bits of a hash are left to the shard's own index.
std::size_t shard_of(std::uint64_t hash) { return (hash >> 32) % SpecPool::shard_count; }

/// They are outside the pools, which can then be copied.
std::mutex& lock_of_shard(std::size_t shard) {
  struct alignas(64) OnItsOwnCacheLine {
    std::mutex mutex;
  };
  static std::array<OnItsOwnCacheLine, SpecPool::shard_count> locks;
  return locks[shard].mutex;
}

/// Each value has its sizes before it, so two trees that differ never give the same bytes.
class WrittenForm {
 public:
  /// Returns false if the value does not fit.
  bool add(const doc::Value& value) {
    const std::string_view key = value.key(), text = value.text();
    const std::size_t size = value.is_container() ? value.children().size() : text.size();
    const std::array<std::uint16_t, 3> head{
        static_cast<std::uint16_t>(2 * static_cast<int>(value.type()) + value.is_repeated()),
        static_cast<std::uint16_t>(key.size()), static_cast<std::uint16_t>(size)};
    if (used_ + sizeof head + key.size() + size > bytes_.size()) return false;
    std::memcpy(&bytes_[used_], head.data(), sizeof head);
    used_ += sizeof head;
    used_ += key.copy(bytes_.data() + used_, key.size());
    used_ += text.copy(bytes_.data() + used_, text.size());
    return std::ranges::all_of(value.children(), [&](const doc::Value& child) { return add(child); });
  }

  std::string bytes() const { return {bytes_.data(), used_}; }

 private:
  std::array<char, longest_written_form> bytes_;
  std::size_t used_ = 0;
};

}  // namespace

SharedSpec SpecPool::intern(PodSpec spec) {
  const std::uint64_t hash = spec.hash();
  const std::scoped_lock lock(lock_of_shard(shard_of(hash)));
  Shard& shard = shards_[shard_of(hash)];
  if (const auto known = shard.index.find(hash, [&](std::uint32_t at) { return *shard.specs[at] == spec; }))
    return shard.specs[*known];
  shard.index.add(hash, shard.specs.size());
  return shard.specs.emplace_back(std::make_shared<const PodSpec>(std::move(spec)));
}

std::string SpecPool::written_form(const doc::Value& spec) {
  WrittenForm form;
  return form.add(spec) ? form.bytes() : "";
}

SharedSpec SpecPool::find_written(const std::string& form) const {
  if (form.empty()) return nullptr;
  const std::size_t shard = shard_of(Hash().add(form).value());
  const std::scoped_lock lock(lock_of_shard(shard));
  const auto found = shards_[shard].by_written_form.find(form);
  return found != shards_[shard].by_written_form.end() ? found->second : nullptr;
}

void SpecPool::add_written(std::string form, const SharedSpec& spec) {
  constexpr std::size_t most_in_a_shard = 256;
  if (form.empty()) return;
  const std::size_t shard = shard_of(Hash().add(form).value());
  const std::scoped_lock lock(lock_of_shard(shard));
  auto& known = shards_[shard].by_written_form;
  // Replicas mostly stand together, so the latest are of most use.
  if (known.size() == most_in_a_shard) known.clear();
  known.emplace(std::move(form), spec);
}

}  // namespace koord::kube
