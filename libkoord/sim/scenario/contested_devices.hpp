#pragma once

#include "sim/engine/engine.hpp"
#include "sim/plugins/devices/device_manager.hpp"

namespace koord::sim {

/// How many devices other pods would have to take, to leave one pod without its own.
struct DeviceMargin {
  /// By NodeId: the fewest after whose loss the pod's claims might not be met there.
  std::vector<std::int64_t> to_block;
  /// The most that the other pods could take of those devices: together, and any one of them.
  std::int64_t taken_by_all = 0, taken_by_one = 1;
  /// Those that the run tried, and those that held devices for a part of it.
  std::int64_t other_pods = 0;
};

/// The devices that the pods of a run competed for. What it says holds in whatever order those are allocated, so it
/// counts only on devices that are simple: on one node, whole, without taints and without shared counters.
class ContestedDevices {
 public:
  /// `pods` are all that the run tried to place.
  static bool are_wanted(const Engine& engine, std::span<const PodId> pods);
  /// Only if that holds.
  ContestedDevices(Engine& engine, const Cluster& start, std::span<const PodId> pods);

  /// Whether one other pod could take all nodes from this one: they share a claim, or devices may serve several nodes.
  bool is_tied_to_others(PodId pod) const;
  /// For a pod with claims. Null if there is no telling. Pods that ask for the same get the same one.
  const DeviceMargin* margin_of(PodId pod);

 private:
  /// Those of a request's class, and then its own.
  using Selectors = std::vector<DeviceManager::Selector*>;
  /// The devices that some selectors match, and how many of them all pods could take.
  struct Selection {
    Bitset devices;
    std::int64_t taken = 0;
  };
  /// It is met by any `count` devices for each of `requests` that all agree in `attributes`.
  struct Need {
    std::set<Selectors> requests;
    std::int64_t count = 0;
    std::set<std::string> attributes;

    auto operator<=>(const Need&) const = default;
  };

  std::vector<const kube::ResourceClaim*> claims_of(PodId pod) const;
  Selectors selectors_of(const kube::DeviceRequest::Choice& choice);
  void add_taker(PodId pod);
  void add_departed_takers(const Cluster& start, std::span<const PodId> pods);
  void find_contested_devices(const Cluster& start, std::span<const PodId> pods);
  bool match_selections();
  std::optional<Need> need_of(PodId pod);
  std::int64_t devices_to_block(NodeId node, const Need& need) const;

  const Catalog& catalog_;
  const Cluster& cluster_;
  DeviceManager& manager_;
  const DeviceTable& table_;
  /// A gap that only this check meets is not part of the result.
  kube::Notes notes_;
  std::int64_t most_on_a_node_ = 0, most_for_a_pod_ = 1, takers_ = 0;
  bool are_all_on_one_node_ = true;
  /// How many pods may have each claim in the course of the run.
  std::unordered_map<const kube::ResourceClaim*, int> users_;
  std::map<Selectors, Selection> selections_;
  /// The simple devices that no pod holds in any run, unless `selections_` counts it.
  Bitset contested_;
  /// Whether `selections_` have their devices. It is unset until a margin is asked for.
  std::optional<bool> is_matched_;
  std::map<Need, DeviceMargin> margins_;
};

}  // namespace koord::sim
