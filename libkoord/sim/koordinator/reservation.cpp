// Koordinator's pkg/scheduler/plugins/reservation/plugin.go is not modelled. It does nothing until there is a
// Reservation, or a pod that asks for one, and those are gaps.
#include "sim/koordinator/koordinator_plugin.hpp"
#include "sim/koordinator/objects.hpp"

namespace koord::sim {
namespace {

class Reservation : public KoordinatorPlugin {
 public:
  Reservation(Handle& handle, bool preempts) : KoordinatorPlugin(handle), preempts_(preempts) {}

  /// A Reservation holds its room against the pods of every profile.
  void before_first_pod() override {
    KoordinatorPlugin::before_first_pod();
    for (const kube::CustomObject& reservation : objects_of(catalog_, "Reservation")) {
      const std::string_view phase = reservation.meta.document.root()["status"]["phase"].string("");
      if (phase == "Succeeded" || phase == "Failed") continue;
      world_.notes().gap("koordinator-reservation", reservation.meta.place("Reservation"),
                         "the Reservation plugin is not modelled", "describe what it holds with a Pod");
    }
  }

  Status pre_filter(Attempt& attempt) override {
    annotation_gap("koordinator-reservation", attempt.pod.meta, koordinator::annotation::reservation_affinity,
                   "the Reservation plugin", world_.notes());
    return Status::skip();
  }

  PostFilterResult post_filter(Attempt& attempt, const Diagnosis& diagnosis) override {
    if (preempts_) {
      report_if_preemption_helps(attempt, diagnosis, "the Reservation plugin's preemption",
                                 "turn its enablePreemption off, and enable DefaultPreemption");
    }
    return {{Code::unschedulable}};
  }

  Status pre_score(Attempt&, const NodeSample&) override { return Status::skip(); }
  Status bind(Attempt&, NodeId) override { return Status::skip(); }

 private:
  bool preempts_;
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
