#pragma once

#include "kube/api/meta.hpp"
#include "kube/read/objects.hpp"

/// Objects of kinds that kube-scheduler does not read.
namespace koord::kube {

/// Whether Kubernetes itself, rather than an add-on, has kinds that scheduling reads in this group.
bool is_built_in_group(std::string_view group);

/// The scope of an object that a Koordinator plugin may read, and nothing for any other.
std::optional<Scope> scope_of_plugin_object(const Object& object);

/// The same for an object that scales, changes or refuses others, such as an autoscaler.
std::optional<Scope> scope_of_policy_object(const Object& object);

/// Most such objects have no bearing on placement. One that would make pods is not modelled; one that could change or
/// refuse them gets a warning.
void account_for_other_kind(const Object& object, Notes& notes);

}  // namespace koord::kube
