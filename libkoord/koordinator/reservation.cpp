#include "koordinator/reservation.hpp"

#include "base/duration.hpp"
#include "doc/writer.hpp"
#include "koordinator/node_annotations.hpp"
#include "koordinator/words.hpp"

namespace koord::koordinator {
namespace {

constexpr Word<ReservationPhase> reservation_phases[] = {{ReservationPhase::pending, "Pending"},
                                                         {ReservationPhase::available, "Available"},
                                                         {ReservationPhase::succeeded, "Succeeded"},
                                                         {ReservationPhase::failed, "Failed"}};
constexpr Word<AllocatePolicy> allocate_policies[] = {{AllocatePolicy::aligned, "Aligned"},
                                                      {AllocatePolicy::restricted, "Restricted"}};

struct RestrictedOptions {
  static constexpr std::string_view key = annotation::reservation_restricted_options;

  std::vector<std::string> resources;

  static RestrictedOptions decode(const doc::Field& root) { return {field_of(root, "resources").strings()}; }
};

ReservationOwner::Reference decode_reference(const doc::Field& field) {
  return {field["apiVersion"].string(""), field["kind"].string(""), field["namespace"].string(""),
          field["name"].string(""), field["uid"].string("")};
}

ReservationOwner decode_reservation_owner(const doc::Field& field) {
  field.allow_only({"object", "controller", "labelSelector"});
  return {decode_reference(field["object"]),
          field["controller"] ? std::optional(decode_reference(field["controller"])) : std::nullopt,
          kube::LabelSelector::decode(field["labelSelector"]).requirements};
}

/// The API server gives every Reservation a ttl. So a dumped one without it is from an older snapshot, which tells only
/// that it had not expired.
std::optional<std::int64_t> expiry_of(const kube::Meta& reservation, std::int64_t now) {
  const doc::Field spec = reservation.document.root()["spec"];
  std::optional<std::int64_t> expires;
  if (spec["expires"]) expires = spec["expires"].timestamp();
  if (!spec["ttl"] && !reservation.is_raw()) return expires;
  const std::optional<Duration> ttl = parse_duration(spec["ttl"].string(usual_ttl));
  if (!ttl) spec["ttl"].fail("is not a duration such as 24h");
  if (*ttl == Duration::zero()) return std::nullopt;
  const std::int64_t created = reservation.created != 0 ? reservation.created : now;
  return std::min(expires.value_or(INT64_MAX), created + std::chrono::ceil<std::chrono::seconds>(*ttl).count());
}

std::int32_t priority_by_label(const kube::Meta& reservation) {
  const std::optional<std::int64_t> written = parse_integer(reservation.labels[label::priority]);
  return written && *written >= INT32_MIN && *written <= INT32_MAX ? static_cast<std::int32_t>(*written) : INT32_MAX;
}

}  // namespace

std::string_view name_of(ReservationPhase phase) { return word_for(phase, reservation_phases); }

ReservationPhase phase_of(const kube::CustomObject& reservation) {
  const std::string_view word = reservation.meta.document.root()["status"]["phase"].string("");
  return parse_word(word, reservation_phases).value_or(ReservationPhase::pending);
}

std::string reserve_pod_name(std::string_view reservation) { return "Reservation:" + std::string(reservation); }

std::string_view reserve_pod_namespace(const kube::CustomObject& reservation) {
  const std::string_view ns = reservation.meta.document.root()["spec"]["template"]["metadata"]["namespace"].string("");
  return ns.empty() ? "default" : ns;
}

kube::Pod reserve_pod_of(const kube::CustomObject& reservation, kube::Inventory& inventory) {
  const kube::Meta& meta = reservation.meta;
  const doc::Field root = meta.document.root(), model = root["spec"]["template"];
  if (!model) model.fail("is required");
  kube::Pod pod = kube::Pod::decode_template(model, inventory.specs, inventory.notes);
  pod.meta.name = reserve_pod_name(meta.name);
  pod.meta.ns = reserve_pod_namespace(reservation);
  pod.meta.source = meta.source;
  for (const auto& [key, value] : meta.labels) pod.meta.labels.set(key, value);
  for (const auto& [key, value] : meta.annotations) pod.meta.annotations.set(key, value);
  pod.node_name.clear();
  pod.planned = true;
  pod.generated = true;
  pod.is_running = false;

  // Nothing defaults or admits the template, so a limit is no request, and a priorityClassName gives no priority.
  kube::PodSpec spec = *pod.spec;
  if (!spec.priority) spec.priority = priority_by_label(meta);
  if (const doc::Field held = root["status"]["allocatable"];
      held && phase_of(reservation) != ReservationPhase::pending) {
    kube::for_each_container(spec, [](kube::Container& container) { container.requests = {}; });
    spec.requests = {};
    spec.overhead = {};
    spec.containers.front().requests = kube::ResourceList::decode(held, inventory.notes);
  }
  pod.spec = inventory.specs.intern(std::move(spec));
  return pod;
}

bool ReservationOwner::matches(const kube::Meta& pod, const kube::Inventory& inventory) const {
  const auto is = [](std::string_view wanted, std::string_view actual) { return wanted.empty() || wanted == actual; };
  if (!is(object.name, pod.name) || !is(object.ns, pod.ns) || !is(object.uid, pod.uid)) return false;
  if (!kube::all_accept(labels, pod.labels)) return false;
  if (!controller) return true;
  const kube::Owner& owner = pod.controller;
  if (!owner || !is(controller->ns, pod.ns) || !is(controller->name, owner.name) || !is(controller->kind, owner.kind) ||
      !is(controller->api_version, owner.api_version)) {
    return false;
  }
  // Of a controller that the input lacks, only the name is known.
  const kube::Workload* workload = inventory.controller_of(pod);
  return workload != nullptr ? is(controller->uid, workload->meta.uid)
                             : controller->uid.empty() || !controller->name.empty();
}

ReservationSpec ReservationSpec::decode(const kube::Meta& reservation, std::int64_t now) {
  const doc::Field root = reservation.document.root(), spec = root["spec"];
  if (spec["owners"].items().empty()) spec["owners"].fail("needs at least one entry");
  ReservationSpec decoded{.meta = &reservation,
                          .owners = doc::decode_each(spec["owners"], decode_reservation_owner),
                          .policy = decode_word(spec["allocatePolicy"], allocate_policies, AllocatePolicy::unset),
                          .allocates_once = spec["allocateOnce"].boolean(true),
                          .is_unschedulable = spec["unschedulable"].boolean(false) || reservation.terminating,
                          .taints = doc::decode_each(spec["taints"], kube::Taint::decode),
                          .order = parse_integer(reservation.labels[label::reservation_order]).value_or(0),
                          .wanted_node = spec["template"]["spec"]["nodeName"].string(""),
                          .expires = expiry_of(reservation, now),
                          .most_pods = decode_amount(root["status"]["allocatable"], "pods")};
  if (const auto options = read_annotation<RestrictedOptions>(reservation, "Reservation");
      options && decoded.policy == AllocatePolicy::restricted) {
    decoded.restricted_resources = options->resources;
  }
  if (const auto inner = read_annotation<NodeReservation>(reservation, "Reservation"))
    decoded.withheld = {{"cpu", inner->millicores}, {"memory", inner->bytes}};
  return decoded;
}

ReservationAffinity ReservationAffinity::decode(const doc::Field& root) {
  ReservationAffinity affinity{
      .name = field_of(root, "name").text(),
      .selector = kube::Labels::decode(field_of(root, "reservationSelector")),
      .tolerations = doc::decode_each(field_of(root, "tolerations"), kube::Toleration::decode)};
  if (const doc::Field required = field_of(root, kube::required_key))
    affinity.terms = {doc::decode_each(field_of(required, "reservationSelectorTerms"), kube::NodeTerm::decode)};
  return affinity;
}

bool ReservationAffinity::selects(const kube::Meta& reservation, const kube::Labels& node_labels) const {
  kube::Labels labels = node_labels;
  for (const auto& [label_key, value] : reservation.labels) labels.set(label_key, value);
  return labels.includes(selector) && (!terms || terms->matches(reservation.name, labels));
}

ReservationAllocated ReservationAllocated::decode(const doc::Field& root) {
  return {field_of(root, "name").text(), field_of(root, "uid").text()};
}

std::string ReservationAllocated::json() const {
  return doc::json_text([&](doc::Writer& out) { out.begin_object().member("name", name).member("uid", uid).end(); });
}

}  // namespace koord::koordinator
