#include "kube/api/policy.hpp"

#include "base/text.hpp"

namespace koord::kube {
namespace {

constexpr std::string_view namespace_name_label = "kubernetes.io/metadata.name";

Requirement decode_scope(const doc::Field& name) {
  name.choice({"Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass",
               "CrossNamespacePodAffinity", "VolumeAttributesClass"});
  return {name.text(), Requirement::Operator::exists};
}

Service::Exposure decode_exposure(const doc::Field& spec) {
  const std::string_view type = spec["type"].string("");
  if (type != "NodePort" && type != "LoadBalancer") return {};
  const bool allocates = type == "NodePort" || spec["allocateLoadBalancerNodePorts"].boolean(true);
  Service::Exposure exposure{.load_balancers = type == "LoadBalancer" ? 1 : 0};
  for (const doc::Field port : spec["ports"].items()) {
    if (allocates || port["nodePort"].integer(0) != 0) ++exposure.node_ports;
  }
  return exposure;
}

void add_claim_bounds(const doc::Field& item, LimitRange& range) {
  if (const doc::Field least = item["min"]["storage"]) range.smallest_claim = least.quantity();
  if (const doc::Field most = item["max"]["storage"]) range.largest_claim = most.quantity();
}

}  // namespace

Namespace Namespace::decode(const doc::Field& object, Notes& notes) {
  Namespace ns{decode_meta(object, "Namespace", notes)};
  ns.meta.labels.set(namespace_name_label, ns.meta.name);
  return ns;
}

Namespace Namespace::named(const std::string& name) {
  Namespace ns{{.name = name}};
  ns.meta.labels.set(namespace_name_label, name);
  return ns;
}

Service Service::decode(const doc::Field& object, Notes& notes) {
  Service service{decode_meta(object, "Service", notes)};
  if (const doc::Field selector = object["spec"]["selector"]) service.selector = Labels::decode(selector);
  service.exposure = decode_exposure(object["spec"]);
  return service;
}

PriorityClass PriorityClass::decode(const doc::Field& object, Notes& notes) {
  Meta meta = decode_meta(object, "PriorityClass", notes);
  const std::int64_t highest = meta.name.starts_with("system-") ? INT32_MAX : 1'000'000'000;
  return {std::move(meta), static_cast<std::int32_t>(object["value"].integer_in(INT32_MIN, highest, 0)),
          object["globalDefault"].boolean(false),
          object["preemptionPolicy"].choice({"PreemptLowerPriority", "Never"}, 0) == 0};
}

RuntimeClass RuntimeClass::decode(const doc::Field& object, Notes& notes) {
  return {decode_meta(object, "RuntimeClass", notes), ResourceList::decode(object["overhead"]["podFixed"], notes),
          Labels::decode(object["scheduling"]["nodeSelector"]),
          doc::decode_each(object["scheduling"]["tolerations"], Toleration::decode)};
}

LimitRange LimitRange::decode(const doc::Field& object, Notes& notes) {
  LimitRange range{decode_meta(object, "LimitRange", notes)};
  for (const doc::Field field : object["spec"]["limits"].items()) {
    const std::string_view type = field["type"].string();
    if (type.find('/') != std::string_view::npos) continue;
    if (field["type"].choice({"Container", "Pod", "PersistentVolumeClaim"}) == 2) {
      add_claim_bounds(field, range);
      continue;
    }
    const auto amounts = [&](std::string_view key) { return ResourceList::decode(field[key], notes); };
    Item item{type == "Pod",
              amounts("min"),
              amounts("max"),
              amounts("default"),
              amounts("defaultRequest"),
              amounts("maxLimitRequestRatio")};
    item.default_limits.fill_from(item.most);
    item.default_requests.fill_from(item.default_limits);
    item.default_requests.fill_from(item.least);
    range.items.push_back(std::move(item));
  }
  return range;
}

ResourceQuota ResourceQuota::decode(const doc::Field& object, Notes& notes) {
  const doc::Field spec = object["spec"];
  ResourceQuota quota{decode_meta(object, "ResourceQuota", notes), ResourceList::decode(spec["hard"], notes),
                      doc::decode_each(spec["scopes"], decode_scope)};
  for (const doc::Field expression : spec["scopeSelector"]["matchExpressions"].items()) {
    Requirement& scope = quota.scopes.emplace_back(decode_scope(expression["scopeName"]));
    scope.op =
        static_cast<Requirement::Operator>(expression["operator"].choice({"In", "NotIn", "Exists", "DoesNotExist"}));
    scope.values = expression["values"].strings();
  }
  if (!quota.meta.is_raw()) quota.used = ResourceList::decode(object["status"]["used"], notes);
  return quota;
}

std::optional<CountOrPercent> CountOrPercent::decode(const doc::Field& field) {
  if (!field) return std::nullopt;
  if (field.type() != doc::Type::string) return {{static_cast<std::int32_t>(field.integer_in(0, INT32_MAX))}};
  const std::string_view text = field.string();
  const auto percent = text.ends_with('%') ? parse_integer(text.substr(0, text.size() - 1)) : std::nullopt;
  if (!percent || *percent < 0 || *percent > INT32_MAX)
    field.fail("must be a whole number, or a percentage such as 25%");
  return {{static_cast<std::int32_t>(*percent), true}};
}

DisruptionBudget DisruptionBudget::decode(const doc::Field& object, Notes& notes) {
  const doc::Field spec = object["spec"], status = object["status"];
  DisruptionBudget budget{decode_meta(object, "PodDisruptionBudget", notes), LabelSelector::decode(spec["selector"]),
                          CountOrPercent::decode(spec["minAvailable"]), CountOrPercent::decode(spec["maxUnavailable"])};
  if (budget.min_available && budget.max_unavailable) spec.fail("may not have both minAvailable and maxUnavailable");
  for (const auto& bound : {budget.min_available, budget.max_unavailable}) {
    if (!bound || !bound->is_percent || bound->number <= 100) continue;
    spec[budget.min_available ? "minAvailable" : "maxUnavailable"].fail("must be at most 100%");
  }
  budget.always_evicts_unready = spec["unhealthyPodEvictionPolicy"].string("") == "AlwaysAllow";
  // The API server drops the status of a new object, such as the zeros that `kubectl create --dry-run` writes. One
  // that says more is a hand-written picture of a cluster, as a Pod with a status is.
  if (budget.meta.is_raw() && status["expectedPods"].integer(1) == 0) return budget;
  if (const doc::Field expected = status["expectedPods"]) budget.expected_pods = expected.integer_in(0, INT32_MAX);
  if (!status.members().empty()) budget.allowed = status["disruptionsAllowed"].integer_in(0, INT32_MAX, 0);
  for (const doc::Field pod : status["disruptedPods"].members()) budget.disrupted_pods.emplace_back(pod.key());
  return budget;
}

}  // namespace koord::kube
