// Follows pkg/scheduler/framework/plugins/dynamicresources/dynamicresources.go.
#include <fmt/core.h>
#include "sim/cluster/node_index.hpp"
#include "sim/framework/handle.hpp"
#include "sim/plugins/devices/device_allocator.hpp"

namespace koord::sim {
namespace {

class DynamicResources : public Plugin {
 public:
  explicit DynamicResources(Handle& handle) : world_(handle.world()), catalog_(handle.catalog()) {}

  Status pre_enqueue(PodId pod) override {
    if (catalog_.class_of(pod).spec->resource_claims.empty()) return {};
    const auto claims = resource_claims_of(catalog_.pod(pod), catalog_.inventory());
    return claims ? Status() : Status::unresolvable(claims.error());
  }

  Status pre_filter(Attempt& attempt) override {
    serial_ = attempt.serial;
    claims_.clear();
    allocated_.clear();
    allocator_.reset();
    if (attempt.spec().resource_claims.empty()) return Status::skip();
    const auto claims = resource_claims_of(attempt.pod, catalog_.inventory());
    if (!claims) return Status::unresolvable(claims.error());
    if (claims->empty()) return Status::skip();

    std::vector<const kube::ResourceClaim*> unallocated;
    for (const kube::ResourceClaim* claim : *claims) {
      const DeviceManager::Status& status = manager().status_of(*claim);
      if (Status refusal = check(*claim, status, attempt.pod); !refusal.ok()) return refusal;
      if (!status.allocation) {
        unallocated.push_back(claim);
      } else if (status.allocation->nodes) {
        allocated_.push_back({claim, catalog_.derived<NodeIndex>().matching(*status.allocation->nodes)});
      }
    }
    claims_ = *claims;
    if (!unallocated.empty()) allocator_.emplace(world_, std::move(unallocated));
    return {};
  }

  void filter(Attempt&, NodeBatch& batch) override {
    batch.for_each([&](NodeId node, auto refuse) {
      if (const Status status = allocator_ ? allocator_->search(node) : Status(); !status.ok()) {
        refuse(status.code, world_.keep(status.message));
        return;
      }
      bool is_available = true;
      for (Allocated& claim : allocated_) {
        if (claim.nodes.test(node)) continue;
        is_available = false;
        claim.was_in_the_way = true;
      }
      if (!is_available) refuse(Code::unresolvable, "resourceclaim not available on the node");
    });
  }

  PostFilterResult post_filter(Attempt& attempt, const Diagnosis&) override {
    // If an earlier plugin ended PreFilter, this one has no state. Upstream then fails here, which stops preemption.
    if (serial_ != attempt.serial) return did_nothing(Status::error("not found"));
    if (claims_.empty()) return did_nothing(Status::unschedulable("no new claims to deallocate"));
    for (const Allocated& claim : allocated_) {
      const std::vector<std::string>& users = manager().status_of(*claim.claim).reserved_for;
      if (!claim.was_in_the_way || std::ranges::count(users, attempt.pod.meta.name) != std::ssize(users)) continue;
      manager().deallocate(*claim.claim);
      world_.activate(attempt.id);
      return {Status::unschedulable("deallocation of ResourceClaim completed")};
    }
    return did_nothing(Status::unschedulable("still not schedulable"));
  }

  /// There is no Unreserve: the manager frees a pod's claims when it leaves its node.
  Status reserve(Attempt& attempt, NodeId node) override {
    if (serial_ != attempt.serial) return {};
    if (allocator_) {
      if (Status status = allocator_->search(node); !status.ok()) return status;
      manager().check_holders_are_known(node, world_.notes());
      std::vector<kube::DeviceAllocation> made = allocator_->allocations();
      for (std::size_t at = 0; at < made.size(); ++at)
        manager().allocate(*allocator_->claims()[at], std::move(made[at]));
    }
    for (const kube::ResourceClaim* claim : claims_) manager().reserve(*claim, attempt.id);
    return {};
  }

 private:
  struct Allocated {
    const kube::ResourceClaim* claim;
    NodeSet nodes;
    bool was_in_the_way = false;
  };

  static PostFilterResult did_nothing(Status status) {
    const TextSpan all{0, status.message.size()};
    return {.status = std::move(status), .idle_text = all};
  }

  DeviceManager& manager() { return world_.shared<DeviceManager>(); }

  Status check(const kube::ResourceClaim& claim, const DeviceManager::Status& status, const kube::Pod& pod) const {
    constexpr std::size_t most_users = 256;
    if (status.allocation) {
      const auto& users = status.reserved_for;
      const bool is_full = users.size() >= most_users && std::ranges::count(users, pod.meta.name) == 0;
      return is_full ? Status::unresolvable("resourceclaim in use") : Status();
    }
    for (const kube::DeviceRequest& request : claim.spec->requests) {
      for (const kube::DeviceRequest::Choice& choice : request.choices) {
        if (catalog_.inventory().device_classes.find(choice.device_class) != nullptr) continue;
        return Status::unresolvable(
            fmt::format("request {}: device class {} does not exist", choice.name, choice.device_class));
      }
    }
    return {};
  }

  World& world_;
  const Catalog& catalog_;
  std::uint64_t serial_ = 0;
  std::vector<const kube::ResourceClaim*> claims_;
  std::vector<Allocated> allocated_;
  std::optional<DeviceAllocator> allocator_;
};

PluginFactory configure_dynamic_resources(const doc::Field& args, kube::Notes& notes) {
  allow_args(args, {"filterTimeout"});
  const std::optional<Duration> timeout = parse_duration(args["filterTimeout"].string("10s"));
  if (!timeout || *timeout < Duration::zero()) args["filterTimeout"].fail("must be a duration that is not negative");
  return without_args<DynamicResources>(args, notes);
}

}  // namespace

PluginKind dynamic_resources_plugin() {
  using enum Point;
  return {"DynamicResources",
          {pre_enqueue, pre_filter, filter, post_filter, reserve, pre_bind},
          configure_dynamic_resources,
          "not found"};
}

}  // namespace koord::sim
