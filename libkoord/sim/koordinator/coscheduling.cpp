// Follows Koordinator's pkg/scheduler/plugins/coscheduling/coscheduling.go.
#include "sim/koordinator/gang_rounds.hpp"

#include "sim/koordinator/job_preemption.hpp"
#include "sim/koordinator/koordinator_plugin.hpp"
#include "sim/plugins/preemption/victim_rule.hpp"

namespace koord::sim {
namespace {

struct CoschedulingArgs {
  GangMatchPolicy policy;
  Duration timeout;
  bool preempts;
};

class Coscheduling : public KoordinatorPlugin {
 public:
  Coscheduling(Handle& handle, CoschedulingArgs args)
      : KoordinatorPlugin(handle), args_(args), rounds_(world_.shared<GangRounds>()) {
    if (args.preempts) preemption_.emplace(handle);
    for (const Point point : {Point::pre_enqueue, Point::pre_filter, Point::permit}) {
      const auto is_this = [&](std::uint32_t at) {
        return handle.profile().plugins[at].kind.name == coscheduling_name;
      };
      has_every_stage_ = has_every_stage_ && std::ranges::any_of(handle.profile().at(point), is_this);
    }
  }

  Status pre_enqueue(PodId pod) override { return is_in_gang(pod) ? rounds_.admit(pod, args_.policy) : Status(); }

  Status pre_filter(Attempt& attempt) override {
    return is_in_gang(attempt.id) ? rounds_.begin_attempt(attempt.id, args_.policy) : Status();
  }

  PostFilterResult post_filter(Attempt& attempt, const Diagnosis& diagnosis) override {
    if (!preemption_) return {{Code::unschedulable}};
    PostFilterResult result{
        Status::unschedulable(std::string(rounds_.earlier_preemption(attempt.id, diagnosis.pre_filter)))};
    if (result.status.message.empty()) {
      result = preemption_->preempt(attempt, diagnosis, rounds_.job_of(attempt.id));
      rounds_.preemption_failed(attempt.id, result.status.message);
    } else {
      result.preemption = {.begins_at = 0, .counts_nodes = true};
    }
    return as_preemption_result(std::move(result));
  }

  Status pre_score(Attempt& attempt, const NodeSample&) override {
    annotation_gap("koordinator-network-topology", attempt.pod.meta, koordinator::annotation::network_topology_selector,
                   "network topology", world_.notes());
    return Status::skip();
  }

  PermitResult permit(Attempt& attempt, NodeId) override {
    return {is_in_gang(attempt.id) ? rounds_.permit(attempt.id, args_.policy) : Status(), args_.timeout};
  }

 private:
  /// Reports what the pod's gang needs and is not modelled.
  bool is_in_gang(PodId pod) const {
    const Gang* gang = rounds_.gang_of(pod);
    if (gang == nullptr) return false;
    if (!has_every_stage_) {
      world_.notes().gap("koordinator-partial-coscheduling", catalog_.pod(pod).meta.place("Pod"),
                         "a gang without Coscheduling at each of preEnqueue, preFilter and permit is not modelled");
      return false;
    }
    constexpr std::string_view key = koordinator::annotation::gang_network_topology_spec;
    if (gang->definition != nullptr && !gang->definition->annotations[key].empty()) {
      world_.notes().gap("koordinator-network-topology",
                         koordinator::annotation_place(*gang->definition, gang->definition_kind, key),
                         "network topology is not modelled");
    }
    return true;
  }

  CoschedulingArgs args_;
  GangRounds& rounds_;
  std::optional<JobPreemption> preemption_;
  bool has_every_stage_ = true;
};

PluginFactory configure_coscheduling(const doc::Field& args, kube::Notes& notes) {
  if (args["permitWaitingTimeSeconds"] || args["podGroupBackoffSeconds"] || args["podGroupRejectThreshold"]) {
    allow_args(args, {"permitWaitingTimeSeconds", "podGroupBackoffSeconds", "podGroupRejectThreshold"});
    notes.gap("other-coscheduling", args.place(),
              "these args are for the Coscheduling of scheduler-plugins, and only Koordinator's is modelled");
    const std::chrono::seconds wait(args["permitWaitingTimeSeconds"].integer_in(0, INT32_MAX, 60));
    return with_args<Coscheduling>(CoschedulingArgs{koordinator::decode_gang_match_policy({}), wait, false});
  }
  allow_args(args, {"defaultTimeout", "controllerWorkers", "skipCheckScheduleCycle", "enablePreemption",
                    "awareNetworkTopology", "defaultMatchPolicy"});
  const std::optional<Duration> timeout = parse_duration(args["defaultTimeout"].string("600s"));
  if (!timeout) args["defaultTimeout"].fail("is not a duration such as 600s");
  return with_args<Coscheduling>(CoschedulingArgs{koordinator::decode_gang_match_policy(args["defaultMatchPolicy"]),
                                                  *timeout, args["enablePreemption"].boolean(false)});
}

}  // namespace

PluginKind coscheduling_plugin() {
  return {std::string(coscheduling_name),
          {Point::pre_enqueue, Point::pre_filter, Point::post_filter, Point::pre_score, Point::score, Point::reserve,
           Point::permit, Point::pre_bind, Point::post_bind},
          configure_coscheduling};
}

}  // namespace koord::sim
