#include "kube/api/resize.hpp"

#include <algorithm>

#include "kube/api/requests.hpp"
#include "kube/release/behaviour.hpp"

namespace koord::kube {
namespace {

using GivenAmounts = ResizeStatus::Amounts;

GivenAmounts decode_given_amounts(const doc::Field& status, Notes& notes) {
  return {ResourceList::decode(status["resources"]["requests"], notes),
          ResourceList::decode(status["allocatedResources"], notes)};
}

/// Calls `visit(container, amounts)` for each container that keeps running and has a status.
template <typename Spec, typename Visit>
void for_each_resizable(Spec& spec, const ResizeStatus& status, Visit visit) {
  for (auto* list : {&spec.containers, &spec.init_containers}) {
    for (auto& container : *list) {
      if (list == &spec.init_containers && !container.restarts_always) continue;
      const auto found =
          std::ranges::find_if(status.containers, [&](const auto& one) { return one.first == container.name; });
      if (found != status.containers.end()) visit(container, found->second);
    }
  }
}

ResourceList largest_given(const GivenAmounts& given) {
  ResourceList largest = given.applied;
  largest.raise_to(given.allocated);
  return largest;
}

ResourceList largest_requests(const ResourceList& wanted, const GivenAmounts& given, bool is_infeasible) {
  ResourceList largest = largest_given(given);
  if (!is_infeasible) largest.raise_to(wanted);
  return largest;
}

PodSpec with_given_requests(PodSpec spec, const ResizeStatus& status, ResourceList GivenAmounts::* which) {
  for_each_resizable(spec, status,
                     [&](Container& container, const GivenAmounts& given) { container.requests = given.*which; });
  return spec;
}

/// Gives the containers the other spec's requests for each resource of which that needs more in all.
void take_larger_sums(PodSpec& spec, const PodSpec& other) {
  const ResourceList own = container_requests(spec);
  for (const auto& [name, sum] : container_requests(other)) {
    if (sum <= own[name]) continue;
    for (const auto list : {&PodSpec::containers, &PodSpec::init_containers}) {
      for (std::size_t at = 0; at < (spec.*list).size(); ++at) {
        ResourceList& requests = (spec.*list)[at].requests;
        const Quantity amount = (other.*list)[at].requests[name];
        if (amount != requests[name]) requests.set(name, amount);
      }
    }
  }
}

}  // namespace

ResizeStatus ResizeStatus::decode(const doc::Field& status, Notes& notes) {
  ResizeStatus decoded;
  for (const char* list : {"containerStatuses", "initContainerStatuses"}) {
    for (const doc::Field item : status[list].items()) {
      if (item["resources"]) decoded.containers.emplace_back(item["name"].text(), decode_given_amounts(item, notes));
    }
  }
  if (status["resources"]) decoded.pod = decode_given_amounts(status, notes);
  if (decoded.empty()) return decoded;
  for (const doc::Field condition : status["conditions"].items()) {
    if (condition["type"].string("") != "PodResizePending") continue;
    decoded.is_infeasible = condition["reason"].string("") == "Infeasible";
  }
  return decoded;
}

bool ResizeStatus::differs_from(const PodSpec& spec) const {
  bool differs = pod && !spec.requests.empty() && largest_given(*pod) != spec.requests;
  for_each_resizable(spec, *this, [&](const Container& container, const GivenAmounts& given) {
    differs = differs || largest_given(given) != container.requests;
  });
  return differs;
}

std::optional<PodSpec> ResizeStatus::applied_to(const PodSpec& spec, const Release& release) const {
  if (!release.has(Behaviour::resized_containers) || !differs_from(spec)) return std::nullopt;
  PodSpec resized = spec;
  if (release.has(Behaviour::resize_summed_by_pod)) {
    resized = with_given_requests(spec, *this, &Amounts::applied);
    take_larger_sums(resized, with_given_requests(spec, *this, &Amounts::allocated));
    if (!is_infeasible) take_larger_sums(resized, spec);
  } else {
    for_each_resizable(resized, *this, [&](Container& container, const Amounts& given) {
      container.requests = largest_requests(container.requests, given, is_infeasible);
    });
  }
  if (pod && release.has(Behaviour::resized_pod_level_resources)) {
    const ResourceList held = largest_requests(spec.requests, *pod, is_infeasible);
    for (const auto& [name, wanted] : spec.requests) resized.requests.set(name, held[name]);
  }
  return resized != spec ? std::optional(std::move(resized)) : std::nullopt;
}

}  // namespace koord::kube
