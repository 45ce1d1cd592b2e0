// Follows pkg/controller/job/job_controller.go.
#include "base/text.hpp"
#include "kube/controllers/owners.hpp"
#include "sim/engine/controllers/replica_set.hpp"

namespace koord::sim {
namespace {

class JobController : public Controller {
 public:
  JobController(const Ownership::Owner& owner, const ApiServer& api)
      : Controller(owner, api), pods_(owner.groups.front(), api) {}
  std::unique_ptr<Controller> clone() const override { return std::make_unique<JobController>(*this); }

  bool sync(ApiServer& api) override {
    if (!workload().managed_by.empty()) return false;
    // A Job that is about to end has fewer pods left to run than it has. Only a manifest or a failure takes any away.
    if (status_.has_failed || workload().live != nullptr) pods_.delete_surplus(api, owner());
    pods_.create_missing(api);
    return false;
  }

  bool was_refused() const override { return pods_.was_refused(); }
  /// With a backoffLimitPerIndex, the failed pod carries its index's count of failures until the next pod does.
  bool keeps_finalizer_on(PodId pod, const ApiServer& api) const override {
    if (!workload().backoff_limit_per_index || status_.has_failed || !pods_.was_refused()) return false;
    const std::string_view index = api.catalog().pod(pod).meta.labels[kube::job_index_label];
    return api.phase(api.catalog().successor_of(pod)) == Phase::absent &&
           std::ranges::count(status_.failed_indexes, index) == 0;
  }
  void pass_deadline() override {
    if (pods_.replicas == 0) return;
    status_.has_failed = true;
    pods_.replicas = 0;
  }
  ControllerStatus status() const override { return status_; }
  bool counts_agree(const ApiServer& api) const override {
    return Controller::counts_agree(api) && pods_.counts_agree(api);
  }

  std::vector<MissingPod> missing_pods(const ApiServer&) const override {
    std::vector<MissingPod> missing;
    if (workload().managed_by.empty()) pods_.add_missing_pods(missing);
    return missing;
  }

 private:
  using OnDisruption = kube::Workload::OnDisruption;

  void follow(const PodEvent& event, ApiServer& api) override {
    pods_.follow(event, api);
    if (!event.ends_activity()) return;
    if (event.deleter == Deleter::completion) {
      pods_.give_up_last_pod();
    } else if (status_.has_failed || !workload().managed_by.empty()) {
      api.report_lost(event.pod);
    } else if (event.deleter != Deleter::controller) {
      count_failure(event, api);
    }
  }

  /// A pod that is deleted before its end counts as failed, unless the podFailurePolicy says otherwise.
  void count_failure(const PodEvent& event, ApiServer& api) {
    const kube::Workload& job = workload();
    const OnDisruption action = event.deleter == Deleter::user ? OnDisruption::count : job.on_disruption;
    if (action == OnDisruption::ignore) return;
    ++status_.failed_pods;
    const PodId successor = api.catalog().successor_of(event.pod);
    const std::string_view earlier = api.catalog().pod(event.pod).meta.annotations[kube::index_failures_annotation];
    std::int64_t& failures =
        status_.index_failures.try_emplace(successor, parse_integer(earlier).value_or(0)).first->second;
    ++failures;
    if (action == OnDisruption::fail_job || job.failed_pods + status_.failed_pods > job.backoff_limit) {
      status_.has_failed = true;
      pods_.replicas = 0;
      api.report_lost(event.pod);
    } else if (action == OnDisruption::fail_index || failures > job.backoff_limit_per_index.value_or(INT64_MAX)) {
      pods_.give_up_last_pod();
      status_.failed_indexes.push_back(api.catalog().pod(event.pod).meta.labels[kube::job_index_label]);
      const bool has_too_many = std::ssize(status_.failed_indexes) > job.max_failed_indexes.value_or(INT64_MAX);
      if (has_too_many || pods_.replicas == 0) {
        status_.has_failed = true;
        pods_.replicas = 0;
      }
      api.report_lost(event.pod);
    }
  }

  ReplicaSet pods_;
  ControllerStatus status_;
};

}  // namespace

std::unique_ptr<Controller> job_controller(const Ownership::Owner& owner, const ApiServer& api) {
  return std::make_unique<JobController>(owner, api);
}

}  // namespace koord::sim
