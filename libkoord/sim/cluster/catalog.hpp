#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <mutex>
#include <typeindex>
#include <unordered_map>
#include <utility>

#include "base/arena.hpp"
#include "kube/api/inventory.hpp"
#include "sim/cluster/pod_class.hpp"

namespace koord::sim {

/// One resource's allocatable amount by NodeId. Columns are padded with zeros to whole words of a NodeSet.
struct Allocatable {
  std::string name;
  std::vector<std::int64_t> amount;
  std::vector<double> real;
  /// A hundred times any amount is exact in a double, so scores can be worked out in floating point.
  bool fits_double = true;
};

/// `plain` does without caches, indexes and vector loops. It exists to check that `tuned` decides the same.
enum class Path { tuned, plain };

/// A settled Inventory compiled for scheduling: all that no run changes. Runs on any threads may share one.
class Catalog {
 public:
  /// The inventory must outlive it, unchanged.
  explicit Catalog(const kube::Inventory& inventory, Path path = Path::tuned);
  Catalog(const Catalog&) = delete;

  const kube::Inventory& inventory() const { return inventory_; }
  const kube::Release& release() const { return inventory_.release; }
  bool is_plain() const { return path_ == Path::plain; }

  std::uint32_t node_count() const { return nodes_.size(); }
  /// The length of a column.
  std::uint32_t padded_node_count() const { return all_nodes_.word_count() * word_bits; }
  const kube::Node& node(NodeId id) const { return *nodes_[id]; }
  const std::string& node_name(NodeId id) const { return nodes_[id]->meta.name; }
  /// Or `no_node`.
  NodeId find_node(std::string_view name) const;
  std::span<const NodeId> nodes_by_name() const { return nodes_by_name_; }
  /// Of its name, so that ties fall alike whatever other nodes there are.
  std::uint64_t node_hash(NodeId id) const { return node_hashes_[id]; }
  const NodeSet& all_nodes() const { return all_nodes_; }
  NodeSet no_nodes() const { return NodeSet(node_count()); }

  std::uint32_t pod_count() const { return class_ids_.size(); }
  const kube::Pod& pod(PodId id) const { return inventory_.pods[id]; }
  /// Or `no_pod`. Of two with that name, it is the input's.
  PodId find_pod(std::string_view ns, std::string_view name) const;
  /// The pod that its controller makes in its place: the planned one of its name, or else itself.
  PodId successor_of(PodId pod) const;
  ClassId class_id(PodId id) const { return class_ids_[id]; }
  const PodClass& class_of(PodId id) const { return classes_[class_ids_[id]]; }
  std::span<const PodClass> classes() const { return classes_; }

  std::uint32_t resource_count() const { return resources_.size(); }
  const Allocatable& allocatable(ResourceId id) const { return resources_[id]; }
  /// Finds every resource that some pod requests.
  std::optional<ResourceId> find_resource(std::string_view name) const;

  /// The one `T(catalog)`, made on first use: an index or a table that plugins work out from the input alone.
  template <typename T>
  const T& derived() const {
    static const std::size_t slot = new_slot();
    const void* known = made_[slot].load(std::memory_order_acquire);
    if (known == nullptr) {
      known = find_derived(typeid(T), [this] { return std::make_shared<T>(*this); });
      made_[slot].store(known, std::memory_order_release);
    }
    return *static_cast<const T*>(known);
  }

 private:
  void order_nodes();
  void classify_pods();
  void measure(PodClass& pod_class, const kube::Pod& pod);
  void add_amounts(const kube::ResourceList& list, const kube::Pod& pod, std::vector<Amount>& amounts);
  void fill_columns();
  static std::size_t new_slot();
  const void* find_derived(std::type_index type, const std::function<std::shared_ptr<void>()>& make) const;

  const kube::Inventory& inventory_;
  Path path_;
  std::vector<const kube::Node*> nodes_;
  std::vector<NodeId> nodes_by_name_;
  std::vector<std::uint64_t> node_hashes_;
  NodeSet all_nodes_;
  std::vector<ClassId> class_ids_;
  std::vector<PodClass> classes_;
  std::vector<PodId> pods_by_class_;
  std::unordered_map<PodId, PodId> namesakes_;
  std::vector<Allocatable> resources_;
  Arena amounts_;
  mutable std::recursive_mutex mutex_;
  mutable std::vector<std::pair<std::type_index, std::shared_ptr<void>>> derived_;
  /// The same objects, which hot code gets without the lock. Each type has a slot.
  static constexpr std::size_t most_derived_types = 128;
  mutable std::array<std::atomic<const void*>, most_derived_types> made_{};
};

}  // namespace koord::sim
