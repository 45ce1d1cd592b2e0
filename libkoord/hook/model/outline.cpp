#include "hook/model/outline.hpp"

#include "base/text.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "hook/model/pod_object.hpp"

namespace koord::hook {
namespace {

// A shape looks like the object, and has only the members to keep. The key "any" stands for all keys, and "json" for
// the JSON in a string. In place of a value it has a rule: see fits_rule().

constexpr std::string_view pod_shape = R"(
metadata:
  name: name
  namespace: name
  uid: name
  generation: amount
  deletionTimestamp: name
  ownerReferences: [{apiVersion: name, kind: name, name: name, uid: name, controller: boolean}]
  labels:
    koordinator.sh/qosClass: name
    koordinator.sh/core-sched-group-id: name
    koordinator.sh/core-sched-policy: name
    koordinator.sh/gpu-isolation-provider: name
  annotations:
    kubernetes.io/config.mirror: name
    koordinator.sh/oom-score-adj: amount
    koordinator.sh/oom-score-adj-spec: {json: {any: amount}}
    koordinator.sh/cpuQOS: {json: {enable: boolean, groupIdentity: amount}}
    koordinator.sh/networkQOS: {json: {ingressLimit: amount, egressLimit: amount}}
    node.koordinator.sh/extended-resource-spec:
      json: {containers: {any: &resources {requests: &amounts {any: amount}, limits: *amounts}}}
    scheduling.koordinator.sh/resource-status:
      json: {cpuset: cpus, numaNodeResources: [{node: amount, resources: *amounts}]}
    scheduling.koordinator.sh/device-allocated:
      json:
        gpu: [{minor: amount, resources: *amounts}]
        rdma: [{id: address, extension: {vfs: [{busID: address}]}}]
spec:
  nodeName: name
  restartPolicy: Always|OnFailure|Never
  runtimeClassName: name
  overhead: *amounts
  resources: *resources
  containers: &containers [{name: name, restartPolicy: Always|OnFailure|Never, resources: *resources}]
  initContainers: *containers
status:
  phase: Pending|Running|Succeeded|Failed
  qosClass: Guaranteed|Burstable|BestEffort
  observedGeneration: amount
  conditions: [{type: PodResizePending|PodResizeInProgress, status: True|False, reason: Deferred|Infeasible|Error}]
  containerStatuses: &statuses
  - name: name
    containerID: name
    resources: *resources
    allocatedResources: *amounts
    state: &state {running: {}, waiting: {}, terminated: {exitCode: amount, reason: OOMKilled}}
    lastState: *state
  initContainerStatuses: *statuses
  ephemeralContainerStatuses: *statuses
)";

/// It stands for what shows a pod to be a koordlet, as no other argument may be kept.
constexpr std::string_view koordlet_gates_member = "koordletFeatureGates";

constexpr std::string_view node_shape = R"(
metadata:
  name: name
  uid: name
  annotations:
    node.koordinator.sh/cpu-normalization-ratio: amount
    node.koordinator.sh/reservation: {json: {reservedCPUs: cpus, resources: {any: amount}}}
    node.koordinator.sh/system-qos-resource: {json: {cpuset: cpus, cpusetExclusive: boolean}}
status: {capacity: {cpu: amount}, allocatable: {cpu: amount}}
)";

constexpr std::string_view slo_shape = R"(
spec:
  resourceUsedThresholdWithBE: {enable: boolean, cpuSuppressPolicy: cpuset|cfsQuota}
  cpuBurstStrategy: {policy: cpuBurstOnly|cfsQuotaBurstOnly|auto}
  systemStrategy:
    totalNetworkBandwidth: amount
    minFreeKbytesFactor: amount
    watermarkScaleFactor: amount
    memcgReapBackGround: amount
    schedGroupIdentityEnabled: amount
    schedIdleSaverWmark: amount
    pageCacheLimitEnabled: amount
    schedFeatures: {any: boolean}
  hostApplications: [{name: name, qos: name, cgroupPath: {base: name, parentDir: name, relativePath: name}}]
  resourceQOSStrategy:
    policies: {cpuPolicy: groupIdentity|coreSched, netQOSPolicy: tc|terway-qos}
    lsrClass: &class
      cpuQOS: {enable: boolean, groupIdentity: amount, schedIdle: amount, coreExpeller: boolean}
      networkQOS:
        {enable: boolean, egressRequest: amount, egressLimit: amount, ingressRequest: amount, ingressLimit: amount}
      memoryQOS: {enable: boolean}
      blkioQOS: {enable: boolean}
      resctrlQOS: {enable: boolean}
    lsClass: *class
    beClass: *class
    systemClass: *class
    cgroupRoot: *class
)";

/// A rule that is none of those named here lists the words to keep.
bool fits_rule(const doc::Field& value, std::string_view rule) {
  if (rule == "boolean") return value.type() == doc::Type::boolean;
  if (value.type() != doc::Type::string) return rule == "amount" && value.type() == doc::Type::number;
  const std::string_view text = value.string();
  if (rule == "name") return true;
  if (rule == "amount") return Quantity::parse(trim(text)) || parse_real(text);
  if (rule == "cpus") return CpuSet::parse(text).has_value();
  if (rule == "address") return koordinator::is_pci_address(text);
  return std::ranges::count(split(rule, "|"), text) > 0;
}

bool is_json_shape(const doc::Field& shape) { return shape.type() == doc::Type::object && shape["json"]; }

bool fits_shape(const doc::Field& value, const doc::Field& shape) {
  if (shape.type() == doc::Type::string) return fits_rule(value, shape.string());
  if (is_json_shape(shape)) return value.type() == doc::Type::string && !value.string().empty();
  return value.type() == shape.type();
}

class Outliner {
 public:
  /// Koordinator reads its annotations as Go does, whatever the letter case of their keys.
  Outliner(doc::Writer& out, bool ignores_case) : out_(out), ignores_case_(ignores_case) {}

  /// `value` must fit `shape`.
  void write(const doc::Field& value, const doc::Field& shape) {
    if (shape.type() == doc::Type::string) {
      out_.value(value.value());
    } else if (shape.type() == doc::Type::array) {
      write_items(value, shape.items()[0]);
    } else if (is_json_shape(shape)) {
      write_annotation(value.string(), shape["json"]);
    } else {
      out_.begin_object();
      write_members(value, shape);
      out_.end();
    }
  }

  /// Into an object that is open.
  void write_members(const doc::Field& object, const doc::Field& shape) {
    for (const doc::Field member : shape.members()) {
      const std::string_view key = member.key();
      if (key == "any") {
        for (const doc::Field value : object.members()) write_member(value.key(), value, member);
      } else {
        write_member(key, ignores_case_ ? koordinator::field_of(object, key) : object[key], member);
      }
    }
  }

 private:
  void write_items(const doc::Field& array, const doc::Field& shape) {
    out_.begin_array();
    for (const doc::Field item : array.items()) {
      if (fits_shape(item, shape)) write(item, shape);
    }
    out_.end();
  }

  void write_annotation(std::string_view text, const doc::Field& shape) {
    const auto write_outline = [&](const doc::Field& root) {
      out_.value(doc::json_text([&](doc::Writer& inner) { Outliner(inner, true).write(root, shape); }));
    };
    koordinator::read_json(text, [] { return Place(); }, write_outline);
  }

  void write_member(std::string_view key, const doc::Field& value, const doc::Field& shape) {
    if (!fits_shape(value, shape)) return;
    out_.key(key);
    write(value, shape);
  }

  doc::Writer& out_;
  const bool ignores_case_;
};

std::string outline_of(const doc::Field& object, const doc::Document& shape) {
  return doc::json_text([&](doc::Writer& out) { Outliner(out, false).write(object, shape.root()); });
}

std::string name_outline(const Pod& pod) {
  return doc::json_text([&](doc::Writer& out) {
    out.begin_object().key("metadata").begin_object().member("name", pod.name).member("namespace", pod.ns).end().end();
  });
}

}  // namespace

doc::Document parse_outline(const std::string& outline) { return doc::parse_json(outline, "what was read last"); }

std::vector<Pod> Outlines::decode_pods() const {
  std::vector<Pod> decoded;
  if (!pods) return decoded;
  for (const std::string& outline : *pods) {
    const doc::Document document = parse_outline(outline);
    Pod& pod = decoded.emplace_back(read_listed_pod(document.root()));
    const doc::Field gates = document.root()[koordlet_gates_member];
    if (gates.type() == doc::Type::string) pod.koordlet_gates.emplace().add(gates.string());
  }
  return decoded;
}

std::string outline_of_pod(const doc::Field& object, const Pod& decoded) {
  static const doc::Document shape = doc::parse(pod_shape, "the shape of a pod");
  const bool is_malformed = !decoded.fault.empty() || decoded.has_malformed_annotation();
  if (is_malformed) return name_outline(decoded);
  return doc::json_text([&](doc::Writer& out) {
    Outliner(out.begin_object(), false).write_members(object, shape.root());
    if (decoded.koordlet_gates) out.member(koordlet_gates_member, decoded.koordlet_gates->text());
    out.end();
  });
}

std::string outline_of_node(const doc::Field& object) {
  static const doc::Document shape = doc::parse(node_shape, "the shape of a Node");
  return outline_of(object, shape);
}

std::string outline_of_slo(const doc::Field& object) {
  static const doc::Document shape = doc::parse(slo_shape, "the shape of a NodeSLO");
  return outline_of(object, shape);
}

}  // namespace koord::hook
