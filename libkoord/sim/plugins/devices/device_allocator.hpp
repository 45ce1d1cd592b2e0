#pragma once

#include "sim/plugins/devices/device_manager.hpp"

namespace koord::sim {

/// Finds devices on a node for some claims together, by depth-first search in upstream's order.
class DeviceAllocator {
 public:
  /// The classes that the claims name must exist.
  DeviceAllocator(World& world, std::vector<const kube::ResourceClaim*> claims);

  /// Success, a rejection or an error, with upstream's text.
  Status search(NodeId node);
  /// For a node on which search() has succeeded. It does not give up, however many steps other nodes have taken.
  Status search_again(NodeId node);
  /// Whether the last search was so short that it would not have given up, however long others had taken.
  bool was_quick() const { return steps_ - steps_before_node_ <= fewest_steps_per_node; }
  /// After a search that succeeded: one for each claim.
  std::vector<kube::DeviceAllocation> allocations() const;
  const std::vector<const kube::ResourceClaim*>& claims() const { return claims_; }

 private:
  static constexpr std::int64_t fewest_steps_per_node = 1000;

  struct Choice {
    const kube::DeviceRequest::Choice* wanted;
    std::vector<DeviceManager::Selector*> of_class, own;
    std::vector<std::size_t> constraints;  // those of its claim that apply
    const kube::DeviceRequest* request = nullptr;
    /// On the node being searched: the devices that match, or on which a selector fails.
    std::vector<DeviceId> matching;
    bool has_faulty = false;

    std::size_t count() const { return wanted->wants_all ? matching.size() : wanted->count; }
  };
  struct Request {
    std::size_t claim;
    std::vector<Choice> choices;
  };
  struct Pick {
    std::size_t claim;
    const Choice* choice;
    DeviceId device;
    /// Set if it is only a share of the device.
    std::optional<kube::NamedAmounts> share;
  };

  Choice prepare(const kube::ResourceClaim& claim, const kube::DeviceRequest& request,
                 const kube::DeviceRequest::Choice& wanted, const kube::Inventory& inventory);
  tl::expected<bool, std::string> matches(const Choice& choice, std::size_t claim, DeviceId id) const;
  bool find_matching(const DeviceTable::Reach& reach);
  bool is_free_for(const Choice& choice, std::size_t claim, DeviceId id) const;
  /// What the choice would take of the device's capacities beside the picks so far. Nothing if they are too small.
  std::optional<kube::NamedAmounts> capacity_for(const Choice& choice, DeviceId id) const;
  bool has_counters_for(DeviceId id) const;
  /// Nothing if the device's taints, capacities or counters rule it out.
  std::optional<Pick> try_pick(const Choice& choice, std::size_t claim, DeviceId id) const;
  bool meets_constraints(const Choice& choice, std::size_t claim, DeviceId id) const;
  // These return true when the search is over: all is allocated, or `verdict_` says why not.
  bool fill(std::size_t request);
  bool pick_rest(std::size_t request, const Choice& choice, std::size_t taken);
  bool pick_next_of_all(std::size_t request, const Choice& choice, std::size_t taken);
  bool pick_some(std::size_t request, const Choice& choice, std::size_t from, std::size_t missing);
  bool stop(Status verdict);

  DeviceManager& manager_;
  const Catalog& catalog_;
  kube::Notes& notes_;
  std::vector<const kube::ResourceClaim*> claims_;
  std::vector<Request> requests_;
  std::vector<Pick> picks_;
  /// What a request for all devices took in a branch of the search that failed.
  std::vector<DeviceId> never_given_back_;
  NodeId node_ = no_node;
  Status verdict_;
  std::int64_t steps_ = 0, steps_before_node_ = 0, step_limit_ = 0;
};

/// What the alternatives that an allocation has add to a node's score: 8 for a request's first, down to 1 for its last.
std::int64_t alternatives_score(const kube::DeviceClaimSpec& spec, const kube::DeviceAllocation& allocation);

}  // namespace koord::sim
