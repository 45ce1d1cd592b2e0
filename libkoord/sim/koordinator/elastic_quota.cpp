// Koordinator's pkg/scheduler/plugins/elasticquota/plugin.go is not modelled. It does nothing to a pod whose quota has
// no limit, and any other pod is a gap.
#include <fmt/core.h>

#include "koordinator/quota.hpp"
#include "sim/koordinator/koordinator_plugin.hpp"
#include "sim/koordinator/objects.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view default_quota = "koordinator-default-quota", system_quota = "koordinator-system-quota";

/// The two quotas that koord-scheduler makes for itself have a fifth of the largest int64 as their maximum.
bool has_limit(const doc::Field& maximum) {
  constexpr std::int64_t beyond_any_cluster = std::int64_t{1} << 60;
  for (const doc::Field amount : maximum.members()) {
    if (amount.quantity().units() < beyond_any_cluster) return true;
  }
  return false;
}

struct QuotaArgs {
  bool limits_default, limits_system, preempts;
};

class ElasticQuota : public KoordinatorPlugin {
 public:
  ElasticQuota(Handle& handle, QuotaArgs args) : KoordinatorPlugin(handle), args_(args) {
    for (const kube::CustomObject& quota : objects_of(catalog_, "ElasticQuota")) {
      const kube::Meta& meta = quota.meta;
      const bool is_built_in = meta.name == default_quota || meta.name == system_quota;
      if (!is_built_in || has_limit(meta.document.root()["spec"]["max"])) limited_.insert(meta.name);
      if (meta.name == meta.ns) by_namespace_[meta.ns] = meta.name;
      if (const auto listed = koordinator::read_annotation<koordinator::QuotaNamespaces>(meta, "ElasticQuota")) {
        for (const std::string& ns : listed->names) by_namespace_.emplace(ns, meta.name);
      }
    }
    if (args.limits_default) limited_.insert(default_quota);
    if (args.limits_system) limited_.insert(system_quota);
  }

  Status pre_filter(Attempt& attempt) override {
    const kube::Meta& meta = attempt.pod.meta;
    const std::string_view quota = quota_of(meta);
    if (limited_.contains(quota) || meta.labels[koordinator::label::quota_preemptible] == "false") {
      world_.notes().gap("koordinator-quota", meta.place("Pod"),
                         fmt::format("belongs to the quota {}, and the ElasticQuota plugin is not modelled", quota));
    }
    return {};
  }

  PostFilterResult post_filter(Attempt& attempt, const Diagnosis& diagnosis) override {
    if (args_.preempts || quota_of(attempt.pod.meta) != default_quota) {
      report_if_preemption_helps(attempt, diagnosis, "the ElasticQuota plugin's preemption",
                                 "take the plugin out of postFilter, and enable DefaultPreemption");
    }
    return {{Code::unschedulable}};
  }

 private:
  std::string_view quota_of(const kube::Meta& pod) const {
    std::string_view name = pod.labels[koordinator::label::quota_name];
    if (const auto found = by_namespace_.find(pod.ns); name.empty() && found != by_namespace_.end()) {
      name = found->second;
    }
    return name == system_quota || limited_.contains(name) ? name : default_quota;
  }

  QuotaArgs args_;
  std::set<std::string_view> limited_;
  std::map<std::string, std::string_view> by_namespace_;
};

PluginFactory configure_elastic_quota(const doc::Field& args, kube::Notes&) {
  return with_args<ElasticQuota>(QuotaArgs{has_limit(args["defaultQuotaGroupMax"]),
                                           has_limit(args["systemQuotaGroupMax"]),
                                           !args["disableDefaultQuotaPreemption"].boolean(true)});
}

}  // namespace

PluginKind elastic_quota_plugin() {
  return {"ElasticQuota", {Point::pre_filter, Point::post_filter, Point::reserve}, configure_elastic_quota};
}

}  // namespace koord::sim
