#pragma once

#include <tl/expected.hpp>

#include "cel/selector.hpp"
#include "sim/framework/world.hpp"
#include "sim/plugins/devices/device_table.hpp"

namespace koord::sim {

/// ResourceClaims and the devices that they hold, as they stand in a run. A claim is deallocated when its last pod
/// leaves, as the claim controller would do.
class DeviceManager : public SharedState {
 public:
  using Claim = kube::ResourceClaim;

  struct Status {
    std::optional<kube::DeviceAllocation> allocation;
    std::vector<std::string> reserved_for;
  };

  /// A CEL selector, with its answer for each device kept.
  class Selector {
   public:
    Selector(const kube::CelSource& source, const DeviceTable& table, const kube::Release& release);
    /// The error is CEL's run-time one. A selector that uses CEL which is not modelled is a gap, and if the user
    /// accepts that, it matches every device.
    tl::expected<bool, std::string_view> matches(DeviceId id, kube::Notes& notes);

   private:
    enum class Answer : std::uint8_t { unknown, no, yes, error };

    const kube::CelSource& source_;
    const DeviceTable& table_;
    /// Or the text that says what is not modelled.
    tl::expected<cel::Selector, std::string> compiled_;
    std::vector<Answer> answers_;
    std::map<DeviceId, std::string> errors_;
  };

  explicit DeviceManager(World& world);
  std::unique_ptr<SharedState> carry_to(World&) const override { return std::make_unique<DeviceManager>(*this); }

  const DeviceTable& table() const { return table_; }
  /// The nodes on which other devices may have come to be free.
  const ChangeLog& changed_nodes() const { return changes_; }
  /// A claim has the whole device.
  bool is_held(DeviceId id) const { return uses_[table_[id].identity].holders > 0; }
  /// A claim has the device, or a share of it.
  bool is_allocated(DeviceId id) const { return is_held(id) || uses_[table_[id].identity].shares > 0; }
  /// The sum of its shares.
  const kube::NamedAmounts& consumed_capacity(DeviceId id) const { return uses_[table_[id].identity].consumed; }
  /// What the allocated devices leave of it.
  Quantity free_counter(CounterId id) const { return free_counters_[id]; }
  const Status& status_of(const Claim& claim) const { return statuses_.at(&claim); }
  Selector& selector(const kube::CelSource& source);

  /// The claim must have no allocation. Its devices are held from now on, unless it has admin access to them.
  void allocate(const Claim& claim, kube::DeviceAllocation allocation);
  /// Frees its devices, and ends all its reservations.
  void deallocate(const Claim& claim);
  /// Adds the pod to the claim's reservedFor.
  void reserve(const Claim& claim, PodId pod);
  /// The claim that the scheduler makes for a pod's extended resources. It goes with the pod.
  struct ExtendedClaim {
    std::shared_ptr<const kube::DeviceClaimSpec> spec;
    kube::DeviceAllocation allocation;
  };
  /// The pod must have none. Its devices are held from now on.
  void add_extended_claim(PodId pod, ExtendedClaim claim);
  /// Those that this run has made.
  const std::map<PodId, ExtendedClaim>& extended_claims() const { return extended_claims_; }
  void pod_removed(PodId pod, NodeId node) override;
  /// It is a gap to allocate on a node where a pod of the dump runs whose claims the input lacks.
  void check_holders_are_known(NodeId node, kube::Notes& notes) const;

 private:
  struct Use {
    std::int32_t holders = 0, shares = 0;
    kube::NamedAmounts consumed;
  };

  void hold(const kube::DeviceAllocation& allocation, int change);
  void release(const Claim& claim, std::string_view pod_name);

  const Catalog& catalog_;
  const DeviceTable& table_;
  std::unordered_map<const Claim*, Status> statuses_;
  std::vector<Use> uses_;  // by identity
  std::vector<Quantity> free_counters_;
  ChangeLog changes_;
  std::map<PodId, ExtendedClaim> extended_claims_;
  /// The claims that the input has reserved for each pod. One for its extended resources is not in the pod's spec.
  std::multimap<PodId, const Claim*> reservations_;
  std::map<std::string_view, Selector> selectors_;
  std::set<std::pair<NodeId, PodId>> unknown_holders_;
};

/// A pod's claims, each once, or why they cannot be used yet.
tl::expected<std::vector<const kube::ResourceClaim*>, std::string> resource_claims_of(const kube::Pod& pod,
                                                                                      const kube::Inventory& inventory);

}  // namespace koord::sim
