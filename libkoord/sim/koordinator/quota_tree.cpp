// The checks follow Koordinator's pkg/webhook/elasticquota/quota_topology_check.go.
#include "sim/koordinator/quota_tree.hpp"

#include <fmt/core.h>

#include <ranges>

namespace koord::sim {
namespace {

using koordinator::QuotaSpec;
using QuotaSpecs = std::map<std::string_view, QuotaSpec>;

[[noreturn]] void refuse_quota(const QuotaSpec& quota, std::string field, std::string message) {
  throw Error::bad_input(std::move(message), quota.meta->place("ElasticQuota", std::move(field)));
}

QuotaSpecs decode_quotas(const kube::Inventory& inventory) {
  QuotaSpecs specs;
  for (const kube::CustomObject& object : inventory.custom_of("ElasticQuota")) {
    const QuotaSpec quota = QuotaSpec::decode(object.meta);
    const auto [earlier, is_new] = specs.emplace(object.meta.name, quota);
    if (!is_new) {
      refuse_quota(quota, "metadata.name",
                   fmt::format("is also that of {}, and quotas go by name alone", earlier->second.meta->key()));
    }
  }
  return specs;
}

/// No runtime can be worked out without these, so they hold for a dumped quota too.
void check_ancestors(const QuotaSpec& quota, const QuotaSpecs& specs) {
  std::size_t depth = 0;
  for (const QuotaSpec* at = &quota; at->parent != koordinator::root_quota; at = &specs.at(at->parent)) {
    if (!specs.contains(at->parent))
      refuse_quota(*at, "metadata.labels", fmt::format("its parent {} is not in the input", at->parent));
    ++depth;
    if (depth > specs.size()) refuse_quota(*at, "metadata.labels", "it is its own ancestor");
  }
}

void check_own_limits(const QuotaSpec& quota) {
  for (const auto& [name, min] : quota.min) {
    if (!quota.max.contains(name)) refuse_quota(quota, "spec.min", name + " is not in its max");
    if (min > quota.max.at(name)) refuse_quota(quota, "spec.min", name + " is above its max");
  }
}

bool is_applied(const QuotaSpec& quota) { return quota.meta->is_raw() || quota.meta->is_update; }

/// The webhook has passed what is in the cluster, perhaps by a label that overrides it.
void check_manifests(const QuotaSpecs& specs) {
  std::map<std::string_view, std::map<std::string_view, __int128>> mins_of_children;
  for (const QuotaSpec& quota : std::views::values(specs)) {
    for (const auto& [name, min] : quota.min) mins_of_children[quota.parent][name] += min;
  }
  for (const QuotaSpec& quota : std::views::values(specs)) {
    if (is_applied(quota)) check_own_limits(quota);
    if (quota.parent == koordinator::root_quota) continue;
    const QuotaSpec& parent = specs.at(quota.parent);
    if (!is_applied(quota) && !is_applied(parent)) continue;
    if (!koordinator::is_parent_quota(*parent.meta)) {
      refuse_quota(quota, "metadata.labels",
                   fmt::format("its parent {} lacks the label {}", quota.parent, koordinator::label::quota_is_parent));
    }
    if (!std::ranges::equal(std::views::keys(quota.max), std::views::keys(parent.max)))
      refuse_quota(quota, "spec.max", fmt::format("must name the same resources as that of {}", quota.parent));
    const bool is_forced = quota.meta->labels[koordinator::label::quota_allow_force_update] == "true" ||
                           parent.meta->labels[koordinator::label::quota_allow_force_update] == "true";
    for (const std::string& name : std::views::keys(quota.min)) {
      if (!parent.min.contains(name))
        refuse_quota(quota, "spec.min", fmt::format("{} is not in the min of {}", name, quota.parent));
      if (is_forced || mins_of_children[quota.parent][name] <= parent.min.at(name)) continue;
      refuse_quota(quota, "spec.min",
                   fmt::format("the children of {} add up to more {} than its min", quota.parent, name));
    }
  }
}

QuotaTree::Limit limit_of(const QuotaSpec& quota, const std::string& resource) {
  const auto amount_in = [&](const koordinator::NamedAmounts& amounts) {
    return amounts.contains(resource) ? amounts.at(resource) : 0;
  };
  return {quota.max.contains(resource), quota.min.contains(resource), amount_in(quota.min), amount_in(quota.max),
          amount_in(quota.weights)};
}

}  // namespace

QuotaTree::QuotaTree(const Catalog& catalog) {
  QuotaSpecs specs = decode_quotas(catalog.inventory());
  specs.erase(koordinator::root_quota);
  for (const QuotaSpec& quota : std::views::values(specs)) check_ancestors(quota, specs);
  check_manifests(specs);

  std::map<std::string_view, QuotaId> ids;
  const auto add = [&](std::string_view name) {
    if (ids.try_emplace(name, quotas.size()).second) quotas.push_back({name});
  };
  for (const std::string_view name : {koordinator::root_quota, koordinator::default_quota, koordinator::system_quota}) {
    add(name);
    specs.try_emplace(name,
                      QuotaSpec{.parent = koordinator::root_quota, .max = {{"cpu", INT64_MAX}, {"memory", INT64_MAX}}});
  }
  std::set<std::string> names;
  for (const auto& [name, quota] : specs) {
    add(name);
    for (const std::string& resource : std::views::keys(quota.max)) names.insert(resource);
  }
  // A pod does not request `pods`, so a quota cannot limit those.
  for (const std::string& name : names)
    resources.push_back({name, name == "pods" ? std::nullopt : catalog.find_resource(name)});
  for (QuotaId id = 0; id < quotas.size(); ++id) {
    const QuotaSpec& spec = specs.at(quotas[id].name);
    quotas[id].meta = spec.meta;
    quotas[id].parent = ids.at(spec.parent);
    quotas[id].lends = spec.lends;
    for (const Resource& resource : resources) quotas[id].limits.push_back(limit_of(spec, resource.name));
    if (id >= first_of_the_users) quotas[quotas[id].parent].children.push_back(id);
  }

  const koordinator::QuotaMembership membership(catalog.inventory());
  for (const PodClass& pod_class : catalog.classes()) {
    const auto found = ids.find(membership.quota_of(*pod_class.meta));
    by_class.push_back(found != ids.end() && found->second != root ? found->second : by_default);
  }
}

std::int64_t QuotaTree::request_of(const PodClass& pod_class, std::size_t resource) const {
  const std::optional<ResourceId>& id = resources[resource].id;
  return id && quotas[by_class[pod_class.id]].limits[resource].has_max ? amount_of(pod_class.wants, *id) : 0;
}

}  // namespace koord::sim
