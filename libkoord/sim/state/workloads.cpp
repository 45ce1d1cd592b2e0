#include <nlohmann/json.hpp>

#include "sim/state/parts.hpp"

namespace koord::sim::state {
namespace {

/// The spec of the ReplicaSet that a Deployment made, or of the Job that a CronJob did.
Json spec_of_made(const kube::Workload& made, const kube::Workload& maker) {
  const doc::Field written = maker.meta.document.root()["spec"];
  if (made.kind == kube::Workload::Kind::job) return kube::json_of(written["jobTemplate"]["spec"].value());
  const std::string hash_label = "pod-template-hash";
  Json spec{{"selector", kube::json_of(written["selector"].value())},
            {"template", kube::json_of(written["template"].value())}};
  spec["selector"]["matchLabels"][hash_label] = made.pod.meta.labels[hash_label];
  spec["template"]["metadata"]["labels"][hash_label] = made.pod.meta.labels[hash_label];
  return spec;
}

}  // namespace

void add_workloads(StateList& list, const Scheduler& run) {
  const kube::Inventory& inventory = run.catalog().inventory();
  // Their order decides which of them makes its pods first.
  std::vector<const kube::Workload*> all;
  for (const auto& of_kind : inventory.workloads) {
    for (const kube::Workload& workload : of_kind) all.push_back(&workload);
  }
  std::ranges::stable_sort(all, {}, [](const kube::Workload* workload) { return workload->meta.source.order; });
  for (const kube::Workload* workload : all) {
    Json patch = Json::object();
    if (!workload->meta.document.root())
      patch["spec"] = spec_of_made(*workload, *inventory.controller_of(workload->meta));
    if (workload->has_replicas()) patch["spec"]["replicas"] = workload->replicas;
    list.add({workload->api_version(), workload->kind_name()}, workload->meta, patch);
  }
}

}  // namespace koord::sim::state
