// Follows pkg/scheduler/framework/plugins/dynamicresources/dynamicresources.go.
#include <fmt/core.h>
#include "base/text.hpp"
#include "kube/release/behaviour.hpp"
#include "sim/cluster/node_index.hpp"
#include "sim/framework/kept_answers.hpp"
#include "sim/plugins/devices/device_allocator.hpp"
#include "sim/plugins/devices/served_resources.hpp"

namespace koord::sim {
namespace {

/// Claims that were made from one template share a spec, and others often have equal ones.
void add_to_request(const kube::DeviceClaimSpec& spec, Request& request) {
  request.add(std::ssize(spec.requests)).add(std::ssize(spec.constraints));
  for (const kube::DeviceRequest& wanted : spec.requests) {
    request.add(wanted.name).add(wanted.has_alternatives).add(std::ssize(wanted.choices));
    for (const kube::DeviceRequest::Choice& choice : wanted.choices) {
      request.add(choice.name)
          .add(choice.device_class)
          .add(choice.wants_all)
          .add(choice.count)
          .add(choice.admin_access);
      request.add(std::ssize(choice.selectors)).add(std::ssize(choice.capacity));
      for (const kube::CelSource& selector : choice.selectors) request.add(selector.expression);
      for (const auto& [name, amount] : choice.capacity) request.add(name).add(amount.text());
      request.add_address(choice.tolerations.empty() ? nullptr : &choice.tolerations);
    }
  }
  for (const kube::DeviceConstraint& constraint : spec.constraints) {
    request.add(join(constraint.requests, ",")).add(constraint.attribute).add(constraint.is_distinct);
  }
}

class DynamicResources : public Plugin {
 public:
  explicit DynamicResources(Handle& handle)
      : handle_(handle),
        world_(handle.world()),
        catalog_(handle.catalog()),
        served_(catalog_.derived<ServedResources>()) {}

  Status pre_enqueue(PodId pod) override {
    if (catalog_.class_of(pod).spec->resource_claims.empty()) return {};
    const auto claims = resource_claims_of(catalog_.pod(pod), catalog_.inventory());
    return claims ? Status() : Status::unresolvable(claims.error());
  }

  Status pre_filter(Attempt& attempt) override {
    serial_ = attempt.serial;
    claims_.clear();
    allocated_.clear();
    unallocated_.clear();
    searches_.clear();
    served_wants_.clear();
    if (!served_.empty()) {
      std::ranges::copy_if(attempt.pod_class.wants, std::back_inserter(served_wants_),
                           [&](Amount amount) { return served_.class_of(amount.resource) != nullptr; });
    }
    if (attempt.spec().resource_claims.empty() && served_wants_.empty()) return Status::skip();
    const auto claims = resource_claims_of(attempt.pod, catalog_.inventory());
    if (!claims) return Status::unresolvable(claims.error());
    if (claims->empty() && served_wants_.empty()) return Status::skip();

    for (const kube::ResourceClaim* claim : *claims) {
      const DeviceManager::Status& status = manager().status_of(*claim);
      if (Status refusal = check(*claim, status, attempt.pod); !refusal.ok()) return refusal;
      if (!status.allocation) {
        unallocated_.push_back(claim);
      } else if (status.allocation->nodes) {
        allocated_.push_back({claim, catalog_.derived<NodeIndex>().matching(*status.allocation->nodes)});
      }
    }
    claims_ = *claims;
    Request request;
    request.add(std::ssize(unallocated_)).add(score_of_allocated_claims());
    for (const kube::ResourceClaim* claim : unallocated_) add_to_request(*claim->spec, request);
    for (const Amount amount : served_wants_) request.add(amount.resource).add(amount.value);
    answers().ask(request);
    return {};
  }

  /// A trial frees no device. But which allocated claims were in the way depends on the nodes that are asked about.
  bool describe_filter(Attempt&, FilterBasis&) override { return allocated_.empty(); }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    answers().filter(batch, [&](NodeId node, auto refuse) {
      DeviceAllocator* allocator = allocator_for(attempt, node);
      if (allocator == nullptr) return;
      if (const Status status = allocator->search(node); !status.ok()) refuse(status.code, world_.keep(status.message));
      if (!allocator->was_quick()) answers().do_not_keep();
    });
    for (NodeBatch::Lane& lane : batch.lanes()) {
      const std::uint64_t searched = lane.passing;
      for (Allocated& claim : allocated_) {
        const std::uint64_t outside = searched & ~claim.nodes.word(lane.word);
        if (outside != 0) claim.was_in_the_way = true;
        batch.reject(lane, outside, Code::unresolvable, "resourceclaim not available on the node");
      }
    }
  }

  PostFilterResult post_filter(Attempt& attempt, const Diagnosis&) override {
    // If an earlier plugin ended PreFilter, this one has no state. Upstream then fails here, which stops preemption.
    if (serial_ != attempt.serial) return did_nothing(Status::error("not found"));
    if (claims_.empty() && served_wants_.empty())
      return did_nothing(Status::unschedulable("no new claims to deallocate"));
    for (const Allocated& claim : allocated_) {
      const std::vector<std::string>& users = manager().status_of(*claim.claim).reserved_for;
      if (!claim.was_in_the_way || std::ranges::count(users, attempt.pod.meta.name) != std::ssize(users)) continue;
      manager().deallocate(*claim.claim);
      world_.activate(attempt.id);
      return {Status::unschedulable("deallocation of ResourceClaim completed")};
    }
    return did_nothing(Status::unschedulable("still not schedulable"));
  }

  /// The sum of alternatives_score() over the pod's claims, if any is still to be allocated.
  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    if (serial_ != attempt.serial || std::ranges::none_of(claims_, has_alternatives)) return {};
    const std::int64_t of_allocated = score_of_allocated_claims();
    answers().score(sample, scores, [&](NodeId node) {
      DeviceAllocator* allocator = allocator_for(attempt, node);
      if (allocator == nullptr || !allocator->search_again(node).ok()) return 0.0;
      const std::vector<kube::DeviceAllocation> made = allocator->allocations();
      std::int64_t sum = of_allocated;
      for (std::size_t at = 0; at < made.size(); ++at)
        sum += alternatives_score(*allocator->claims()[at]->spec, made[at]);
      return static_cast<double>(sum);
    });
    return {};
  }

  /// floor(100 * score / highest)
  Status normalize_score(Attempt&, const NodeSample& sample, Scores& scores) override {
    if (scores.uniform() != 0.0) scores.normalize(sample);
    return {};
  }

  /// There is no Unreserve: the manager frees a pod's claims when it leaves its node.
  Status reserve(Attempt& attempt, NodeId node) override {
    if (serial_ != attempt.serial) return {};
    if (DeviceAllocator* allocator = allocator_for(attempt, node)) {
      if (Status status = allocator->search_again(node); !status.ok()) return status;
      manager().check_holders_are_known(node, world_.notes());
      std::vector<kube::DeviceAllocation> made = allocator->allocations();
      for (const kube::DeviceAllocation& allocation : made) note_binding_conditions(allocation);
      for (std::size_t at = 0; at < unallocated_.size(); ++at)
        manager().allocate(*unallocated_[at], std::move(made[at]));
      if (made.size() > unallocated_.size()) {
        manager().add_extended_claim(attempt.id, {allocator->claims().back()->spec, std::move(made.back())});
      }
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

  /// The search on the nodes that lack the same ones of the pod's extended resources.
  struct Search {
    kube::ResourceClaim extended_claim;
    std::optional<DeviceAllocator> allocator;
  };

  static bool has_alternatives(const kube::ResourceClaim* claim) {
    return std::ranges::any_of(claim->spec->requests, &kube::DeviceRequest::has_alternatives);
  }

  /// For the claims without an allocation, and last the one for the extended resources that the node does not
  /// advertise. Null if there are none.
  DeviceAllocator* allocator_for(const Attempt& attempt, NodeId node) {
    std::vector<ResourceId> lacking;
    for (const Amount amount : served_wants_) {
      if (catalog_.allocatable(amount.resource).amount[node] == 0) lacking.push_back(amount.resource);
    }
    if (lacking.empty() && unallocated_.empty()) return nullptr;
    Search& search = searches_[lacking];
    if (!search.allocator) {
      std::vector<const kube::ResourceClaim*> claims = unallocated_;
      if (!lacking.empty()) {
        search.extended_claim = extended_claim_for(attempt, lacking);
        claims.push_back(&search.extended_claim);
      }
      search.allocator.emplace(world_, std::move(claims));
    }
    return &*search.allocator;
  }

  /// Upstream has a request for each container, which adds up to the same devices.
  kube::ResourceClaim extended_claim_for(const Attempt& attempt, const std::vector<ResourceId>& resources) const {
    kube::DeviceClaimSpec spec;
    for (const ResourceId id : resources) {
      const std::string name = fmt::format("container-0-request-{}", spec.requests.size());
      const kube::DeviceRequest::Choice choice{
          .name = name, .device_class = served_.class_of(id)->meta.name, .count = amount_of(served_wants_, id)};
      spec.requests.push_back({name, {choice}});
    }
    return {{.name = "<extended-resources>", .ns = attempt.pod.meta.ns},
            std::make_shared<const kube::DeviceClaimSpec>(std::move(spec))};
  }

  void note_binding_conditions(const kube::DeviceAllocation& allocation) {
    const DeviceTable& table = manager().table();
    for (const kube::DeviceAllocation::Result& result : allocation.results) {
      if (!table[*table.find(result)].device->has_binding_conditions) continue;
      world_.notes().assume(
          "device-becomes-ready",
          fmt::format("the binding conditions of the devices of {} are taken to be met", result.driver));
    }
  }

  static PostFilterResult did_nothing(Status status) {
    const TextSpan all{0, status.message.size()};
    return {.status = std::move(status), .idle_text = all};
  }

  DeviceManager& manager() { return world_.shared<DeviceManager>(); }
  KeptAnswers& answers() { return answers_ ? *answers_ : answers_.emplace(handle_, manager().changed_nodes()); }

  std::int64_t score_of_allocated_claims() {
    std::int64_t sum = 0;
    for (const kube::ResourceClaim* claim : claims_) {
      const std::optional<kube::DeviceAllocation>& allocation = manager().status_of(*claim).allocation;
      if (allocation) sum += alternatives_score(*claim->spec, *allocation);
    }
    return sum;
  }

  Status check(const kube::ResourceClaim& claim, const DeviceManager::Status& status, const kube::Pod& pod) const {
    constexpr std::size_t most_users = 256;
    if (status.allocation) {
      const auto& users = status.reserved_for;
      const bool is_full = users.size() >= most_users && std::ranges::count(users, pod.meta.name) == 0;
      return is_full ? Status::unresolvable("resourceclaim in use") : Status();
    }
    for (const kube::DeviceRequest& request : claim.spec->requests) {
      if (request.has_alternatives && !catalog_.release().has(kube::Behaviour::device_alternatives)) {
        return Status::unresolvable(fmt::format(
            "resource claim {}, request {}: has subrequests, but the DRAPrioritizedList feature is disabled",
            claim.meta.key(), request.name));
      }
      for (const kube::DeviceRequest::Choice& choice : request.choices) {
        if (catalog_.inventory().device_classes.find(choice.device_class) != nullptr) continue;
        return Status::unresolvable(
            fmt::format("request {}: device class {} does not exist", choice.name, choice.device_class));
      }
    }
    return {};
  }

  Handle& handle_;
  World& world_;
  const Catalog& catalog_;
  const ServedResources& served_;
  std::uint64_t serial_ = 0;
  std::vector<const kube::ResourceClaim*> claims_, unallocated_;
  std::vector<Allocated> allocated_;
  /// The pod's requests that a DeviceClass serves.
  std::vector<Amount> served_wants_;
  std::map<std::vector<ResourceId>, Search> searches_;
  /// Made with the device manager, which most runs do without.
  std::optional<KeptAnswers> answers_;
};

PluginFactory configure_dynamic_resources(const doc::Field& args, kube::Notes& notes) {
  allow_args(args, {"filterTimeout", "bindingTimeout"});
  const std::optional<Duration> binding_timeout = parse_duration(args["bindingTimeout"].string("10m"));
  if (!binding_timeout || *binding_timeout < std::chrono::seconds(1)) {
    args["bindingTimeout"].fail("must be a duration of at least 1s");
  }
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
