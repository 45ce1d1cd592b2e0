// Follows Koordinator's pkg/scheduler/plugins/deviceshare/plugin.go and scoring.go.
#include <fmt/core.h>

#include "sim/cluster/per_class.hpp"
#include "sim/framework/kept_answers.hpp"
#include "sim/koordinator/gpu_picker.hpp"
#include "sim/koordinator/koordinator_plugin.hpp"
#include "sim/koordinator/strategy.hpp"

namespace koord::sim {
namespace {

struct DeviceShareArgs {
  ScoringStrategy strategy;
  GpuAmounts weights{};
  /// Vendors and models that cannot be shared.
  std::vector<std::pair<std::string, std::string>> indivisible;
  /// Set if the args apply templates to shared GPUs, which is not modelled.
  std::optional<Place> templates;
};

class DeviceShare : public KoordinatorPlugin {
 public:
  DeviceShare(Handle& handle, const DeviceShareArgs& args)
      : KoordinatorPlugin(handle),
        args_(args),
        nodes_(catalog_.derived<GpuTable>().by_node),
        ledger_(world_.shared<GpuLedger>()),
        requests_(catalog_),
        indivisible_(catalog_.node_count()) {
    for (NodeId node = 0; node < catalog_.node_count(); ++node) {
      const kube::Labels& labels = catalog_.node(node).meta.labels;
      for (const auto& [vendor, model] : args_.indivisible) {
        if (labels[koordinator::label::gpu_vendor] != vendor || labels[koordinator::label::gpu_model] != model)
          continue;
        indivisible_[node] =
            world_.keep(fmt::format(R"(model "{}" of vendor "{}" does not support GPU Share)", model, vendor));
      }
    }
  }

  Status pre_filter(Attempt& attempt) override {
    request_ = requests_.get(attempt.pod_class, [&] { return GpuRequest::of(attempt.pod_class, world_.notes()); });
    if (args_.templates && request_.cards > 0 && request_.is_shared()) {
      world_.notes().gap("koordinator-gpu-template", *args_.templates, "a template for shared GPUs is not modelled");
    }
    Request request;
    request.add(request_.cards).add(attempt.pod.meta.labels[koordinator::label::gpu_isolation_provider]);
    for (const std::int64_t amount : request_.each) request.add(amount);
    if (request_.cards > 0) answers_.ask(request);
    if (!request_.fault.empty()) return Status::unresolvable(request_.fault);
    return request_.cards == 0 ? Status::skip() : Status();
  }

  void add_pod(Attempt&, PodId other, NodeId node) override { ledger_.count_as_used(other, node); }
  void remove_pod(Attempt&, PodId other, NodeId node) override { ledger_.count_as_free(other, node); }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    constexpr std::string_view provider_label = koordinator::label::gpu_isolation_provider;
    const std::string_view provider = attempt.pod.meta.labels[provider_label];
    answers_.filter(batch, [&](NodeId node, auto reject) {
      if (request_.is_shared()) {
        if (!provider.empty() && provider != catalog_.node(node).meta.labels[provider_label]) {
          reject(Code::error, "GPUIsolationProviderHAMICore not found on the node");
          return;
        }
        if (!indivisible_[node].empty()) {
          reject(Code::unresolvable, indivisible_[node]);
          return;
        }
      }
      if (nodes_[node].device == nullptr) return;
      if (nodes_[node].is_unusual()) report_gaps_of(nodes_[node]);
      if (const auto [code, reason] = picker_for(node).verdict(); code != Code::success) reject(code, reason);
    });
  }

  Status pre_score(Attempt&, const NodeSample&) override { return request_.cards == 0 ? Status::skip() : Status(); }

  Status score(Attempt&, const NodeSample& sample, Scores& scores) override {
    if (request_.cards == 0) return {};
    answers_.score(sample, scores, [&](NodeId node) { return static_cast<double>(picker_for(node).node_score()); });
    return {};
  }

  /// floor(100 * score / highest)
  Status normalize_score(Attempt&, const NodeSample& sample, Scores& scores) override {
    scores.normalize(sample);
    return {};
  }

  Status reserve(Attempt& attempt, NodeId node) override {
    if (request_.cards == 0) return {};
    if (nodes_[node].device == nullptr) {
      world_.notes().warn(
          "node-without-device",
          "a pod that asks for a GPU is on a node without a Device object, so DeviceShare gives it no card");
      return {};
    }
    const GpuPicker picker = picker_for(node);
    if (const auto [code, reason] = picker.verdict(); code != Code::success) return {code, std::string(reason)};
    ledger_.give(attempt.id, node, picker.pick());
    return {};
  }

  Status pre_bind(Attempt& attempt, NodeId node) override {
    const std::string allocated = ledger_.annotation_of(attempt.id, node);
    if (!allocated.empty()) world_.annotate(attempt.id, koordinator::annotation::device_allocated, allocated);
    return {};
  }

 private:
  void report_gaps_of(const NodeGpus& node) {
    const Place place = node.device->place("Device", "spec.devices");
    if (node.has_too_many) {
      world_.notes().gap("koordinator-many-gpus", place, "a node with more than 64 GPUs is not modelled");
    }
    for (std::size_t at = 0; at < request_.each.size(); ++at) {
      if (request_.each[at] == 0 || !node.some_card_lacks[at]) continue;
      world_.notes().gap(
          "koordinator-gpu-without-resource", place,
          fmt::format("a GPU without the {} that a pod asks for is not modelled", gpu_resource_names[at]));
    }
  }

  GpuPicker picker_for(NodeId node) const {
    return {nodes_[node], ledger_.free_on(node), request_, args_.strategy, args_.weights};
  }

  DeviceShareArgs args_;
  const std::vector<NodeGpus>& nodes_;
  GpuLedger& ledger_;
  PerClass<GpuRequest> requests_;
  std::vector<std::string_view> indivisible_;  // by node: the reason, or empty
  GpuRequest request_;
  /// Cards are given and freed only as pods come and go.
  KeptAnswers answers_{handle_, handle_.cluster().changed_nodes()};
};

PluginFactory configure_device_share(const doc::Field& args, kube::Notes&) {
  allow_args(args, {"allocator", "scoringStrategy", "disableDeviceNUMATopologyAlignment",
                    "gpuSharedResourceTemplatesConfig", "gpuShareUnsupportedModels"});
  DeviceShareArgs read{decode_strategy(args["scoringStrategy"], {{std::string(gpu_resource_names[gpu_ratio])},
                                                                 {std::string(gpu_resource_names[gpu_memory])}})};
  for (const auto& [name, weight] : read.strategy.resources) {
    const auto* known = std::ranges::find(gpu_resource_names, name);
    if (known != gpu_resource_names.end()) read.weights[known - gpu_resource_names.begin()] = weight;
  }
  for (const doc::Field entry : args["gpuShareUnsupportedModels"].items()) {
    read.indivisible.emplace_back(entry["vendor"].string(), entry["model"].string());
  }
  for (const doc::Field name : args["gpuSharedResourceTemplatesConfig"]["matchedResources"].items()) {
    if (std::ranges::count(gpu_resource_names, name.string()) > 0) read.templates = name.place();
  }
  return with_args<DeviceShare>(std::move(read));
}

}  // namespace

PluginKind device_share_plugin() {
  return {.name = "DeviceShare",
          .points = {Point::pre_filter, Point::filter, Point::pre_score, Point::score, Point::reserve, Point::pre_bind},
          .configure = configure_device_share,
          .without_pre_filter = "not found"};
}

}  // namespace koord::sim
