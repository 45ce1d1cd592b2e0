// Not modelled: it does nothing until there is a Reservation, or a pod that asks for one.
#include "sim/koordinator/objects.hpp"
#include "sim/koordinator/unmodelled.hpp"

namespace koord::sim {
namespace {

class Reservation : public KoordinatorPlugin {
 public:
  Reservation(Handle& handle, bool preempts) : KoordinatorPlugin(handle), preempts_(preempts) {
    for (const kube::CustomObject& reservation : objects_of(catalog_, "Reservation")) {
      const std::string_view phase = reservation.meta.document.root()["status"]["phase"].string("");
      if (phase == "Succeeded" || phase == "Failed") continue;
      refuse("the Reservation plugin", reservation.meta.place("Reservation"), "describe what it holds with a Pod");
    }
  }

  Status pre_filter(Attempt& attempt) override {
    refuse_annotation(attempt.pod.meta, "scheduling.koordinator.sh/reservation-affinity", "the Reservation plugin");
    return Status::skip();
  }

  PostFilterResult post_filter(Attempt& attempt, const Diagnosis& diagnosis) override {
    if (preempts_) {
      refuse_if_preemption_helps(handle_, attempt, diagnosis, "the Reservation plugin's preemption",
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
