#include "kube/operators/unknown_kinds.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/api/fields.hpp"
#include "kube/api/stored_form.hpp"

namespace koord::kube {
namespace {

bool is_pod_spec(const doc::Value& value) {
  const doc::Value* containers = value.find("containers");
  return containers != nullptr && containers->type() == doc::Type::array &&
         std::ranges::any_of(containers->children(), [](const doc::Value& container) {
           return container.find("image") != nullptr || container.find("resources") != nullptr;
         });
}

bool is_resources(const doc::Value& value) {
  return value.key() == "resources" && std::ranges::any_of(value.children(), [](const doc::Value& side) {
           return is_one_of(side.key(), {"requests", "limits"}) && (side.find("cpu") || side.find("memory"));
         });
}

bool is_count(const doc::Value& value) {
  return value.type() == doc::Type::number &&
         is_one_of(value.key(), {"replicas", "instances", "count", "size", "members", "replicaCount", "minReplicas",
                                 "numberOfInstances", "clusterSize", "servers"});
}

bool is_image(const doc::Value& value) { return is_one_of(value.key(), {"image", "imageName", "dockerImage"}); }

/// Spark and Flink state requests in forms of their own.
bool is_cpu_and_memory(const doc::Value& value) {
  return value.find("memory") != nullptr && (value.find("cpu") != nullptr || value.find("cores") != nullptr);
}

/// A value and all that it lies in, the outermost first.
using Trail = std::vector<const doc::Value*>;

/// To the first value that passes the test. Empty if there is none.
Trail trail_to_first(const doc::Value& value, bool (*test)(const doc::Value&)) {
  if (test(value)) return {&value};
  for (const doc::Value& child : value.children()) {
    Trail trail = trail_to_first(child, test);
    if (trail.empty()) continue;
    trail.insert(trail.begin(), &value);
    return trail;
  }
  return {};
}

/// For the first group of pods that the spec tells of. Its count is the one nearest to its pod or its resources.
std::string row_to_add(const doc::Value& spec, std::string_view api_version, std::string_view kind) {
  const Trail to_pod = trail_to_first(spec, is_pod_spec);
  const Trail trail = to_pod.empty() ? trail_to_first(spec, is_resources) : to_pod;
  std::string path = "spec", count = "spec.replicas", repetition;
  const auto take_count_in = [&](const doc::Value& value) {
    const auto found = std::ranges::find_if(value.children(), is_count);
    if (found != value.children().end()) count = fmt::format("{}.{}", path, found->key());
  };
  take_count_in(spec);
  for (std::size_t at = 1; at < trail.size(); ++at) {
    if (trail[at - 1]->type() == doc::Type::array) {
      repetition = fmt::format("each: $({}), name: $(metadata.name)-$(key), ", path);
      path = "item";
    } else {
      path += fmt::format(".{}", trail[at]->key());
    }
    take_count_in(*trail[at]);
  }
  const std::string resources = trail.empty() ? "{requests: {cpu: CPU, memory: MEMORY}}" : fmt::format("$({})", path);
  const std::string pod_spec =
      to_pod.empty() ? fmt::format("{{containers: [{{name: main, resources: {}}}]}}", resources) : resources;
  return fmt::format(
      "{{apiVersion: {}, kind: {}, makes: [{{kind: Deployment, {}replicas: $({} or 1), template: {{spec: {}}}}}]}}",
      api_version, kind, repetition, count, pod_spec);
}

}  // namespace

bool looks_like_a_workload(const doc::Field& object, std::string_view api_version, std::string_view kind) {
  const doc::Value& spec = object["spec"].value();
  // These describe or judge the pods of other objects.
  for (const std::string_view ending : {"Class", "Config", "Configuration", "Parameters", "Policy", "Template"}) {
    if (kind.ends_with(ending)) return false;
  }
  if (api_version.starts_with("constraints.gatekeeper.sh/")) return false;
  const auto has = [&](auto test) { return !trail_to_first(spec, test).empty(); };
  // Replicas alone tell nothing: a Kafka topic has them too.
  const bool is_sized_software =
      std::ranges::any_of(spec.children(), is_count) && (kind.ends_with("Cluster") || spec.find("version") != nullptr);
  // A dump may hold all sorts of settings for other pods, and has the pods that there are.
  const bool has_requests = has(is_resources) && (!is_dumped(object) || has(is_count));
  return has(is_pod_spec) || has_requests || is_sized_software ||
         (has(is_image) && (has(is_count) || has(is_cpu_and_memory)));
}

void report_unknown_kind(const CustomObject& object, std::string_view kind, const OwnershipIndex& index, Notes& notes) {
  const doc::Field manifest = object.manifest.root(), now = manifest ? manifest : object.live.root();
  const doc::Value& spec = now["spec"].value();
  const auto count = std::ranges::find_if(spec.children(), is_count);
  const std::int64_t wanted = count != spec.children().end() ? parse_integer(count->text()).value_or(1) : 1;
  if (wanted == 0 || object.meta.terminating) return;
  // A status shows that its operator has made what it wants of it, which may be nothing.
  const doc::Field live = object.live.root();
  const bool is_settled = live["status"] && (!manifest || already_holds(live["spec"].value(), spec));
  const std::int64_t pods = index.pods_below(kind, object.meta);
  if (!is_settled && pods < wanted) {
    notes.gap("unknown-workload", now.place(), fmt::format("the pods that a {} makes are not modelled", kind),
              fmt::format("give --workload-kinds a file with a row such as {}, or with makes: [] if it makes none",
                          row_to_add(spec, object.api_version, kind)));
  } else if (pods > 0) {
    notes.warn("unknown-controller", now.place(),
               fmt::format("the controller of a {} is not modelled: only the pods in the input count", kind));
  }
}

}  // namespace koord::kube
