// Follows Koordinator's pkg/scheduler/plugins/reservation/plugin.go and scoring.go.
#include <fmt/core.h>

#include "base/text.hpp"
#include "koordinator/gangs.hpp"
#include "kube/write/encode.hpp"
#include "sim/cluster/per_class.hpp"
#include "sim/koordinator/koordinator_plugin.hpp"
#include "sim/koordinator/reservation_fit.hpp"
#include "sim/plugins/host_ports.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view no_reservation_matches = "node(s) no reservations match reservation affinity";

/// Here a Reservation holds only amounts. This is what else it would hold or do, or empty.
std::string_view unmodelled_trait(const kube::Meta& reservation, const kube::Pod& reserve_pod,
                                  const kube::Release& release) {
  const kube::PodSpec& spec = *reserve_pod.spec;
  bool has_host_ports = false;
  for_each_host_port(spec, release, [&](const kube::Port&) { has_host_ports = true; });
  if (has_host_ports) return "host ports";
  if (reservation.document.root()["spec"]["preAllocation"].boolean(false)) return "preAllocation";
  if (!spec.pod_anti_affinity.required.empty()) return "required pod anti-affinity";
  const bool is_pending = reservation.document.root()["status"]["nodeName"].string("").empty();
  if (is_pending && (!spec.spread.empty() || !spec.pod_anti_affinity.preferred.empty())) return "rules for spreading";
  if (is_pending && (!spec.volumes.empty() || !spec.resource_claims.empty())) return "claims";
  if (is_pending && !koordinator::GangMembership::of(reserve_pod.meta).name.empty()) return "a gang";
  const kube::Labels& annotations = reservation.annotations;
  const bool has_own = !annotations[koordinator::annotation::resource_status].empty() ||
                       !annotations[koordinator::annotation::device_allocated].empty();
  return has_own ? "CPUs, NUMA nodes or GPUs of its own" : "";
}

class Reservation : public KoordinatorPlugin {
 public:
  Reservation(Handle& handle, bool preempts)
      : KoordinatorPlugin(handle),
        preempts_(preempts),
        ledger_(world_.shared<ReservationLedger>()),
        table_(ledger_.table()),
        matches_(catalog_) {
    ledger_.serve(handle.profile().scheduler_name);
  }

  /// A Reservation holds its room against the pods of every profile.
  void before_first_pod() override {
    KoordinatorPlugin::before_first_pod();
    for (ReservationId id = 0; id < table_.entries().size(); ++id) {
      if (koordinator::has_ended(ledger_.room(id).phase)) continue;
      const ReservationTable::Entry& entry = table_.entries()[id];
      if (const auto trait = unmodelled_trait(*entry.meta, catalog_.pod(entry.pod), catalog_.release());
          !trait.empty()) {
        world_.notes().gap("koordinator-reservation", entry.meta->place("Reservation"),
                           fmt::format("a Reservation with {} is not modelled", trait));
      }
      world_.notes().assume("koordinator-reservations",
                            "a Reservation holds only amounts, and counts in no pod's affinity or spreading; the "
                            "present is the newest time in the input, and only a replay waits for one to expire");
    }
    const auto acts_as_one = [](const PodClass& pod_class) {
      return pod_class.meta->labels[koordinator::label::operating_mode] == "Reservation";
    };
    if (const auto pod = std::ranges::find_if(catalog_.classes(), acts_as_one); pod != catalog_.classes().end()) {
      world_.notes().gap("koordinator-reservation", pod->meta->place("Pod", "metadata.labels"),
                         "a pod that acts as a Reservation is not modelled");
    }
  }

  Status pre_filter(Attempt& attempt) override {
    placing_ = table_.of_reserve_pod(attempt.id);
    const auto find_match = [&] { return ReservationMatch::of(attempt.id, ledger_, catalog_); };
    if (placing_ != no_reservation) {
      own_match_ = {};
      match_ = &own_match_;
    } else if (table_.entries().empty() || table_.singles_out(attempt.pod.meta)) {
      own_match_ = find_match();
      match_ = &own_match_;
    } else {
      match_ = &matches_.get(attempt.pod_class, find_match, ledger_.version());
    }
    ledger_.open_only(match_->open);
    if (!match_->is_required) return table_.entries().empty() ? Status::skip() : Status();
    if (match_->open.empty()) return Status::unresolvable(std::string(no_reservation_matches));
    attempt.limit = ledger_.nodes_with_open();
    return {};
  }

  void add_pod(Attempt&, PodId other, NodeId) override { ledger_.count_pod(other, +1); }
  void remove_pod(Attempt&, PodId other, NodeId) override { ledger_.count_pod(other, -1); }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    if (placing_ != no_reservation) filter_for_reserve_pod(table_.entries()[placing_], batch);
    if (match_->is_required) batch.keep_only(ledger_.nodes_with_open(), Code::unresolvable, no_reservation_matches);
    if (match_->open.empty() || match_->ignores_them) return;
    for (NodeBatch::Lane& lane : batch.lanes()) {
      for_each_bit(lane.word, lane.passing & ledger_.nodes_with_open().word(lane.word), [&](NodeId node) {
        const auto [of_node, inside] = fit_on(attempt, node).reasons();
        for (const std::string& reason : of_node)
          batch.add_reason(lane, Bitset::bit_of(node), Code::unschedulable, world_.keep(reason));
        for (const std::string& reason : inside)
          batch.add_reason(lane, Bitset::bit_of(node), Code::unschedulable,
                           *reasons_inside_.insert(world_.keep(reason)).first);
      });
    }
  }

  PostFilterResult post_filter(Attempt& attempt, const Diagnosis& diagnosis) override {
    if (preempts_) {
      report_if_preemption_helps(attempt, diagnosis, "the Reservation plugin's preemption",
                                 "turn its enablePreemption off");
    }
    // An earlier plugin's PreFilter may have ended the attempt.
    const bool is_reserve_pod = table_.of_reserve_pod(attempt.id) != no_reservation;
    return {Status::unschedulable(
        is_reserve_pod ? "" : tally(ReservationMatch::of(attempt.id, ledger_, catalog_), diagnosis))};
  }

  Status pre_score(Attempt&, const NodeSample&) override { return takes_none() ? Status::skip() : Status(); }

  /// The node with the lowest order gets 1000, and any other the score of the Reservation that the pod would take.
  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    if (takes_none() || !sample.intersects(ledger_.nodes_with_open())) return {};
    double* values = scores.edit(sample);
    std::optional<std::pair<std::int64_t, NodeId>> first;
    sample.for_each_in(ledger_.nodes_with_open(), [&](NodeId node) {
      const ReservationFit fit = fit_on(attempt, node);
      if (const ReservationId id = fit.choice(); id != no_reservation)
        values[node] = static_cast<double>(fit.score(id));
      if (const auto order = fit.lowest_order(); order && (!first || *order < first->first)) first = {*order, node};
    });
    if (first) values[first->second] = 1000;
    return {};
  }

  Status normalize_score(Attempt&, const NodeSample& sample, Scores& scores) override {
    scores.normalize(sample);
    return {};
  }

  Status reserve(Attempt& attempt, NodeId node) override {
    if (takes_none()) return {};
    // The pod is on the node by now, and the choice goes by the room that there was before it.
    world_.set_aside(node, attempt.pod_class.holds, -1);
    const ReservationId id = fit_on(attempt, node).choice();
    world_.set_aside(node, attempt.pod_class.holds, +1);
    if (id != no_reservation) ledger_.put_inside(attempt.id, id);
    return id == no_reservation && match_->is_required ? Status::unschedulable(std::string(no_reservation_matches))
                                                       : Status();
  }

  Status pre_bind(Attempt& attempt, NodeId) override {
    const ReservationId id = ledger_.holder_of(attempt.id);
    if (id == no_reservation) return {};
    const kube::Meta& reservation = *table_.entries()[id].meta;
    const koordinator::ReservationAllocated allocated{reservation.name,
                                                      kube::uid_or_stand_in(reservation, "Reservation")};
    world_.annotate(attempt.id, koordinator::ReservationAllocated::key, allocated.json());
    return {};
  }

  Status bind(Attempt& attempt, NodeId) override {
    return table_.of_reserve_pod(attempt.id) != no_reservation ? Status() : Status::skip();
  }

 private:
  bool takes_none() const { return match_->open.empty() || match_->ignores_them; }

  ReservationFit fit_on(const Attempt& attempt, NodeId node) const {
    return {attempt.pod_class, *match_, node, ledger_, world_.cluster()};
  }

  void filter_for_reserve_pod(const ReservationTable::Entry& entry, NodeBatch& batch) const {
    if (!entry.wanted_node.empty()) {
      const NodeId wanted = catalog_.find_node(entry.wanted_node);
      batch.reject_if(Code::unresolvable, "node(s) didn't match the nodeName specified by reservation",
                      [&](NodeId node) { return node != wanted; });
    }
    const auto conflicts = [&](ReservationId other) {
      constexpr auto unset = koordinator::AllocatePolicy::unset;
      return ledger_.takes_pods(other) && (table_.entries()[other].policy == unset) != (entry.policy == unset);
    };
    batch.reject_if(Code::unresolvable, "node(s) reservation allocate policy conflict",
                    [&](NodeId node) { return std::ranges::any_of(ledger_.on_node(node), conflicts); });
  }

  /// Says why the pod could have none of the Reservations of which it is an owner.
  std::string tally(const ReservationMatch& match, const Diagnosis& diagnosis) const {
    if (match.owned == 0 && !match.is_required) return {};
    std::map<std::string_view, std::uint32_t> by_node_reason;
    for (const Rejection& rejection : diagnosis.rejections) {
      const auto count =
          std::ranges::count_if(match.open, [&](ReservationId id) { return rejection.covers(ledger_.room(id).node); });
      if (count > 0 && !reasons_inside_.contains(rejection.reason)) by_node_reason[rejection.reason] += count;
    }
    std::vector<std::string> parts;
    if (match.is_by_name && !match.open.empty())
      parts.emplace_back("1 Reservation(s) exactly matches the requested reservation name");
    for (const auto& [obstacle, count] : match.closed)
      parts.push_back(fmt::format("{} Reservation(s) {}", count, obstacle));
    for (const auto& [reason, count] : by_node_reason)
      parts.push_back(fmt::format("{} Reservation(s) for node reason that {}", count, reason));
    parts.push_back(fmt::format("{} Reservation(s) matched owner total", match.owned));
    return join(parts, ", ");
  }

  bool preempts_;
  ReservationLedger& ledger_;
  const ReservationTable& table_;
  PerClass<ReservationMatch> matches_;
  /// Of the current attempt: the Reservation that it places, or those that are open to its pod.
  ReservationId placing_ = no_reservation;
  ReservationMatch own_match_;
  const ReservationMatch* match_ = &own_match_;
  /// The reasons that are of a Reservation, and not of its node.
  std::set<std::string_view> reasons_inside_;
};

}  // namespace

PluginKind reservation_plugin() {
  return {"Reservation",
          {Point::pre_filter, Point::filter, Point::post_filter, Point::pre_score, Point::score, Point::reserve,
           Point::pre_bind, Point::bind},
          [](const doc::Field& args, kube::Notes&) {
            return with_args<Reservation>(args["enablePreemption"].boolean(false));
          }};
}

}  // namespace koord::sim
