// The defaults outside a pod are those of pkg/apis/{apps,batch,core}/v1/defaults.go.
#include "kube/api/defaulted.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "doc/tree_builder.hpp"
#include "kube/api/field_storage.hpp"
#include "kube/api/kinds.hpp"
#include "kube/api/schema.hpp"

namespace koord::kube {
namespace {

/// By kind, what stands under a manifest.
constexpr std::string_view defaults_of_kinds = R"(
Deployment:
  spec:
    replicas: 1
    revisionHistoryLimit: 10
    progressDeadlineSeconds: 600
    strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}
StatefulSet:
  spec:
    replicas: 1
    revisionHistoryLimit: 10
    serviceName: ""
    podManagementPolicy: OrderedReady
    persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
    updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 0}}
DaemonSet:
  spec:
    revisionHistoryLimit: 10
    updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
ReplicaSet: {spec: {replicas: 1}}
ReplicationController: {spec: {replicas: 1}}
Job:
  spec: {
    parallelism: 1, backoffLimit: 6, completionMode: NonIndexed, suspend: false, manualSelector: false,
    podReplacementPolicy: TerminatingOrFailed}
CronJob: {spec: {concurrencyPolicy: Allow, suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1}}
Service: {spec: {type: ClusterIP, sessionAffinity: None}}
# The address is a stand-in for the one that the server allocates.
Service with an address:
  spec: {
    internalTrafficPolicy: Cluster, ipFamilyPolicy: SingleStack, ipFamilies: [IPv4], clusterIP: 192.0.2.1,
    clusterIPs: [192.0.2.1]}
Pod: {spec: {enableServiceLinks: true}}
)";

/// Follows CanonicalizeBytes in k8s.io/apimachinery/pkg/api/resource/quantity.go.
std::string canonical_amount(std::string_view written, bool is_a_resource) {
  const std::optional<Quantity> parsed = Quantity::parse(trim(written));
  if (!parsed) return std::string(written);
  const Quantity amount = is_a_resource ? parsed->rounded_to_millis() : *parsed;
  if (!amount.is_whole()) return fmt::format("{}m", amount.millis());
  std::int64_t number = amount.units();
  const bool is_binary = written.ends_with('i') && number >= 1024;
  const std::int64_t base = is_binary ? 1024 : 1000;
  std::size_t power = 0;
  for (; number != 0 && number % base == 0 && power < 6; ++power) number /= base;
  if (power == 0) return std::to_string(number);
  if (is_binary) return fmt::format("{}{}i", number, "KMGTPE"[power - 1]);
  const bool has_exponent = written.find_first_of("eE") < written.size() - 1;
  return has_exponent ? fmt::format("{}e{}", number, 3 * power) : fmt::format("{}{}", number, "kMGTPE"[power - 1]);
}

class Defaulter {
 public:
  explicit Defaulter(doc::TreeBuilder& tree) : tree_(tree) {}

  /// `type` is null for a part that the schema does not describe.
  doc::Value of_object(const doc::Value& object, std::string_view key, const schema::Struct* type, bool is_in_pod) {
    is_in_pod = is_in_pod || type == &schema::struct_named("PodSpec");
    std::vector<doc::Value> members;
    for (const doc::Value& member : object.children()) {
      if (member.type() == doc::Type::null) continue;
      const schema::Member* known = type != nullptr ? type->find(member.key()) : nullptr;
      if (known != nullptr && is_dropped(member, *known, key, is_in_pod)) continue;
      members.push_back(tree_.member(member.key(), of_member(member, known, key, is_in_pod)));
    }
    const doc::Value kept = tree_.object(members);
    if (type == nullptr) return kept;
    for (const schema::Member& known : type->members) {
      if (kept.find(known.name) != nullptr) continue;
      const doc::Value filled = default_of(known, kept, key, is_in_pod);
      if (filled.type() != doc::Type::null) members.push_back(tree_.member(known.name, filled));
    }
    return tree_.object(members);
  }

 private:
  using Holds = schema::Member::Holds;
  using Sort = schema::Member::Type;

  static bool is_dropped(const doc::Value& member, const schema::Member& known, std::string_view parent,
                         bool is_in_pod) {
    const bool is_map = known.holds == Holds::map || known.type == Sort::labels || known.type == Sort::annotations;
    if (member.is_container()) return member.children().empty() && (is_map || member.type() == doc::Type::array);
    if (known.type == Sort::amount || !is_zero_value(member.type(), member.text())) return false;
    // Most numbers and booleans outside a pod are pointers.
    if (!is_in_pod && member.type() != doc::Type::string) return is_one_of(member.key(), {"minReadySeconds", "paused"});
    return storage_rule_for(member.key(), parent).storage != Storage::pointer;
  }

  doc::Value of_member(const doc::Value& member, const schema::Member* known, std::string_view parent, bool is_in_pod) {
    const Storage storage = storage_rule_for(member.key(), parent).storage;
    const bool holds_amounts = known != nullptr && known->type == Sort::amount && known->holds == Holds::map;
    if (holds_amounts) {
      std::vector<doc::Value> amounts;
      for (const doc::Value& entry : member.children()) {
        const std::string_view written = entry.type() == doc::Type::null ? "0" : entry.text();
        amounts.push_back(tree_.member(entry.key(), tree_.string(canonical_amount(written, true))));
      }
      return tree_.object(amounts);
    }
    if (known != nullptr && (storage == Storage::amount || storage == Storage::amount_or_zero)) {
      return tree_.string(canonical_amount(member.text(), false));
    }
    const schema::Struct* type = known != nullptr && known->holds != Holds::map ? known->structure : nullptr;
    if (member.type() == doc::Type::object) return of_object(member, member.key(), type, is_in_pod);
    if (member.type() != doc::Type::array) return member;
    std::vector<doc::Value> items;
    for (const doc::Value& item : member.children()) {
      items.push_back(item.type() == doc::Type::object ? of_object(item, member.key(), type, is_in_pod) : item);
    }
    return tree_.array(items);
  }

  /// Null if an absent member stays absent.
  doc::Value default_of(const schema::Member& known, const doc::Value& holder, std::string_view parent,
                        bool is_in_pod) {
    if (known.name == "targetPort" && holder.find("port") != nullptr) return *holder.find("port");
    if (!is_in_pod && !is_one_of(known.name, {"protocol", "volumeMode"})) return {};
    const StorageRule& rule = storage_rule_for(known.name, parent);
    if (rule.storage == Storage::embedded) {
      const bool is_another_volume = known.name == "emptyDir" && holder.children().size() > 1;
      return is_another_volume ? doc::Value() : tree_.object();
    }
    if (rule.storage == Storage::pull_policy) {
      const doc::Value* image = holder.find(known.name == "pullPolicy" ? "reference" : "image");
      return tree_.string(default_pull_policy(image != nullptr ? image->text() : ""));
    }
    if (rule.storage == Storage::amount_or_zero) return tree_.string("0");
    if (is_one_of(known.name, {"serviceAccount", "serviceAccountName"})) {
      const doc::Value* other = holder.find(known.name == "serviceAccount" ? "serviceAccountName" : "serviceAccount");
      return other != nullptr ? *other : doc::Value();
    }
    if (rule.default_value.empty()) return {};
    return {known.type == Sort::string ? doc::Type::string : doc::Type::number, rule.default_value, 0};
  }

  doc::TreeBuilder& tree_;
};

/// The defaults that hold only beside certain other values.
doc::Value defaults_for(const doc::Field& object, std::string_view kind, doc::TreeBuilder& tree) {
  static const doc::Document table = doc::parse(defaults_of_kinds, "the table of defaults");
  const doc::Field spec = object["spec"];
  doc::Value defaults = table.root()[kind].value();
  for (const std::string_view key : {"strategy", "updateStrategy"}) {
    const doc::Field strategy = table.root()[kind]["spec"][key];
    const std::string_view type = strategy ? spec[key]["type"].string("") : "";
    const bool has_settings =
        type.empty() || (type == "RollingUpdate" && (kind != "StatefulSet" || spec[key]["rollingUpdate"]));
    if (!has_settings) defaults = tree.with(defaults, {"spec", key}, tree.object());
  }
  if (kind == "Service" && spec["type"].string("") != "ExternalName") {
    defaults = tree.overlaid(defaults, table.root()["Service with an address"].value());
    if (spec["clusterIP"])
      defaults = tree.with(defaults, {"spec", "clusterIPs"}, tree.array({&spec["clusterIP"].value(), 1}));
    if (is_one_of(spec["type"].string(""), {"NodePort", "LoadBalancer"})) {
      defaults = tree.with(defaults, {"spec", "externalTrafficPolicy"}, tree.string("Cluster"));
    }
  }
  if (kind != "Job") return defaults;
  if (!spec["parallelism"]) defaults = tree.with(defaults, {"spec", "completions"}, tree.integer(1));
  if (spec["backoffLimitPerIndex"]) defaults = tree.with(defaults, {"spec", "backoffLimit"}, tree.integer(INT32_MAX));
  if (spec["podFailurePolicy"]) defaults = tree.with(defaults, {"spec", "podReplacementPolicy"}, tree.string("Failed"));
  return defaults;
}

}  // namespace

doc::Document defaulted(const doc::Field& object, std::string_view kind) {
  doc::TreeBuilder tree(object.value().line());
  const BuiltInKind* known = find_built_in_kind(kind);
  if (known == nullptr || known->api_version != object["apiVersion"].string(known->api_version)) {
    return doc::TreeBuilder::document(Defaulter(tree).of_object(object.value(), "", nullptr, false), object, kind);
  }
  const doc::Value decoded = Defaulter(tree).of_object(object.value(), "", &schema::struct_named(kind), false);
  return doc::TreeBuilder::document(tree.overlaid(defaults_for(object, kind, tree), decoded), object, kind);
}

}  // namespace koord::kube
