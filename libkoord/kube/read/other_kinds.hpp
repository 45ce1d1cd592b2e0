#pragma once

#include "kube/api/inventory.hpp"
#include "kube/read/objects.hpp"

/// Objects of kinds that kube-scheduler does not read.
namespace koord::kube {

/// Whether Kubernetes itself, rather than an add-on, has kinds that scheduling reads in this group.
bool is_built_in_group(std::string_view group);

/// The scope of an object that a Koordinator plugin may read, and nothing for any other.
std::optional<Scope> scope_of_plugin_object(const Object& object);

/// The same for an object that scales, changes or refuses others, such as an autoscaler.
std::optional<Scope> scope_of_policy_object(const Object& object);

/// Adds any other object to Inventory::others, where a quota may count it, a policy judge it, or an operator make pods
/// of it. Nothing in it is refused here.
void load_other_kind(const Object& object, Inventory& inventory);

}  // namespace koord::kube
