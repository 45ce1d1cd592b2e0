#include "kube/operators/unknown_kinds.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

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
         is_one_of(value.key(), {"replicas", "instances", "count", "size", "members", "replicaCount"});
}

/// The path of the first value that passes the test, in a row's notation. Empty if there is none. One inside a list is
/// given from that list's item on.
template <typename Test>
std::string path_to_first(const doc::Value& value, const std::string& path, Test test) {
  if (test(value)) return path;
  for (const doc::Value& child : value.children()) {
    const std::string inner = value.type() == doc::Type::array ? "item" : fmt::format("{}.{}", path, child.key());
    if (std::string found = path_to_first(child, inner, test); !found.empty()) return found;
  }
  return {};
}

std::string row_to_add(const doc::Value& spec, std::string_view api_version, std::string_view kind) {
  const std::string count = path_to_first(spec, "spec", is_count), pod = path_to_first(spec, "spec", is_pod_spec);
  const std::string resources = path_to_first(spec, "spec", is_resources);
  const std::string pod_spec = !pod.empty() ? fmt::format("$({})", pod)
                                            : fmt::format("{{containers: [{{name: main, resources: $({})}}]}}",
                                                          resources.empty() ? "spec.resources" : resources);
  return fmt::format(
      "{{apiVersion: {}, kind: {}, makes: [{{kind: Deployment, replicas: $({} or 1), template: {{spec: {}}}}}]}}",
      api_version, kind, count.empty() ? "spec.replicas" : count, pod_spec);
}

}  // namespace

bool looks_like_a_workload(const doc::Field& object, std::string_view api_version, std::string_view kind) {
  const doc::Value& spec = object["spec"].value();
  // These describe or judge the pods of other objects.
  for (const std::string_view ending : {"Class", "Config", "Configuration", "Parameters", "Policy", "Template"}) {
    if (kind.ends_with(ending)) return false;
  }
  if (api_version.starts_with("constraints.gatekeeper.sh/")) return false;
  const auto has = [&](auto test) { return !path_to_first(spec, "spec", test).empty(); };
  const auto is_at_the_top = [&](auto test) { return std::ranges::any_of(spec.children(), test); };
  return has(is_pod_spec) || is_at_the_top(is_resources) || (has(is_resources) && has(is_count)) ||
         (is_at_the_top(is_count) && spec.find("image") != nullptr);
}

void report_unknown_kind(const CustomObject& object, std::string_view kind, const OwnershipIndex& index, Notes& notes) {
  const doc::Field manifest = object.manifest.root(), now = manifest ? manifest : object.live.root();
  const doc::Value& spec = now["spec"].value();
  const auto count = std::ranges::find_if(spec.children(), is_count);
  const std::int64_t wanted = count != spec.children().end() ? parse_integer(count->text()).value_or(1) : 1;
  if (wanted == 0 || object.meta.terminating) return;
  // A status shows that its operator has made what it wants of it, which may be nothing.
  const bool is_settled = !manifest && now["status"];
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
