// Stands in for the controllers that are not in the input, and for those of kinds that are not modelled.
#include "kube/controllers/owners.hpp"
#include "sim/engine/controllers/controller.hpp"

namespace koord::sim {
namespace {

class OtherControllers : public Controller {
 public:
  using Controller::Controller;
  std::unique_ptr<Controller> clone() const override { return std::make_unique<OtherControllers>(*this); }

  bool sync(ApiServer& api) override {
    for (auto wanted = wanted_.begin(); wanted != wanted_.end();) {
      const PodId pod = wanted->first;

      api.world().notes().assume("controller-not-in-input",
                                 "a pod whose controller is not in the input is taken to be made again as it was");
      if (std::optional<std::string> refusal = api.create(pod, nullptr)) {
        wanted->second = std::move(*refusal);
        ++wanted;
      } else {
        wanted = wanted_.erase(wanted);
      }
    }
    return false;
  }

  bool was_refused() const override { return !wanted_.empty(); }

  std::vector<MissingPod> missing_pods(const ApiServer&) const override {
    std::vector<MissingPod> missing;
    for (const auto& [pod, why] : wanted_) missing.push_back({pod, why});
    return missing;
  }

 private:
  void follow(const PodEvent& event, ApiServer& api) override {
    if (!event.ends_activity() || event.deleter == Deleter::controller || event.deleter == Deleter::completion) return;
    const kube::Pod& pod = api.catalog().pod(event.pod);
    const kube::Workload* being_deleted = api.catalog().inventory().controller_of(pod.meta);
    const bool left_with_its_node = event.deleter == Deleter::node_loss || event.deleter == Deleter::taint;
    if (being_deleted != nullptr || (left_with_its_node && kube::belongs_to_its_node(pod.meta))) return;
    wanted_.try_emplace(event.pod);
  }

  /// The pods to make again, and why admission refused each.
  std::map<PodId, std::string> wanted_;
};

}  // namespace

std::unique_ptr<Controller> other_controllers(const Ownership::Owner& owner, const ApiServer& api) {
  return std::make_unique<OtherControllers>(owner, api);
}

}  // namespace koord::sim
