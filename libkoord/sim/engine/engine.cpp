#include "sim/engine/engine.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "base/sorted.hpp"
#include "kube/controllers/owners.hpp"
#include "sim/framework/retry_queue.hpp"
#include "sim/koordinator/reservation_ledger.hpp"
#include "sim/plugins/preemption/budgets.hpp"

namespace koord::sim {
namespace {

/// A finalizer or a dead kubelet holds a pod that is still there this long after its grace period.
bool is_stuck_terminating(const kube::Pod& pod, const kube::Inventory& inventory) {
  constexpr std::int64_t margin_seconds = 60;
  return pod.meta.deleted + margin_seconds < inventory.newest_timestamp;
}

/// Pods that arrive one by one do so in the input's order, whatever the seed.
Races races_of(const Catalog& catalog, const RunOptions& options) {
  return {catalog, options.arrival == Arrival::together ? options.order_seed.value_or(options.ties.seed) : 0};
}

}  // namespace

Engine::Engine(const SettledInput& input, const Config& config, RunOptions options)
    : input_(input),
      config_(config),
      options_(std::move(options)),
      scheduler_(input.cluster, config, options_, *this),
      api_(scheduler_.world(), input.admitted.quotas, races_of(catalog(), options_), *this),
      kubelets_(api_),
      controllers_(api_),
      has_tried_(catalog().pod_count()) {
  if (!input.pool_groups.empty()) {
    autoscaler_.emplace(input.pool_groups, catalog(), config);
    put_new_daemons_first();
  }
  note_computed_budgets(input.cluster, scheduler_.world().notes());
  // Before any event, which may end the pod that one of them is waiting for.
  if (options_.arrival == Arrival::together) kubelets_.start_bound_pods();
  for (const PodId pod : input.admitted.deleted_pods) api_.remove(pod, Deleter::user);
  if (input.admitted.before_release.empty()) collect_garbage();
}

ReservationLedger* Engine::find_reservations() {
  World& world = scheduler_.world();
  return world.shared_if_made<ReservationLedger>() != nullptr ? &world.shared<ReservationLedger>() : nullptr;
}

void Engine::collect_garbage() {
  for (const PodId pod : input_.admitted.collected_pods) {
    if (api_.phase(pod) != Phase::absent) api_.remove(pod, Deleter::controller);
  }
}

Engine::Engine(const Engine& earlier, RunOptions options)
    : input_(earlier.input_),
      config_(earlier.config_),
      options_(std::move(options)),
      scheduler_(earlier.scheduler_.world(), config_, options_, *this),
      api_(earlier.api_, scheduler_.world(), races_of(catalog(), options_), *this),
      kubelets_(earlier.kubelets_, api_),
      controllers_(earlier.controllers_, api_),
      autoscaler_(earlier.autoscaler_),
      is_asked_for_fixed_nodes_(earlier.is_asked_for_fixed_nodes_),
      has_tried_(catalog().pod_count()),
      terminating_(earlier.terminating_),
      has_started_(true),
      is_release_over_(true) {
  if (autoscaler_) put_new_daemons_first();
}

void Engine::cluster_changed() {
  pending_.cluster_changed();
  if (keeps_time()) scheduler_.retries()->something_changed();
}

void Engine::pod_changed(const PodEvent& event) {
  if (keeps_time()) pass_to_retries(event);
  if (event.from == Phase::pending) pending_.forget(event.pod);
  if (event.from == Phase::pending && event.to == Phase::absent) scheduler_.forget(event.pod);
  const OwnerId owner = api_.ownership().owner_of(event.pod);
  if (event.from == Phase::absent) ++pods_created_[owner];
  if (event.from == Phase::ready || event.to == Phase::ready)
    readiness_changes_.push_back({event.pod, event.to == Phase::ready});
  const bool is_preempted_for_good = event.deleter == Deleter::preemption && options_.arrival == Arrival::one_by_one;
  const bool frees_room = event.to == Phase::absent && !is_preempted_for_good;
  const bool may_attract = event.to == Phase::ready && options_.arrival == Arrival::together;
  if (frees_room || may_attract || event.to == Phase::refused) pending_.cluster_changed();
  const bool was_meant =
      event.deleter == Deleter::user || event.deleter == Deleter::controller || event.deleter == Deleter::completion;
  if (owner == no_owner && event.ends_activity() && !was_meant && !kube::is_static_pod(catalog().pod(event.pod).meta)) {
    api_.report_lost(event.pod);
  }
  kubelets_.pod_changed(event);
  evictions_.pod_changed(event);
  controllers_.pod_changed(event);
  if (keeps_time()) observer_->pod_changed(event);
}

void Engine::pod_bound(PodId pod) {
  if (reservations_ != nullptr && reservations_->pod_bound(pod)) {
    if (options_.arrival == Arrival::together) cluster_changed();
    return;
  }
  if (options_.arrival == Arrival::together) {
    kubelets_.start(pod);
  } else {
    // The scheduler's verdict is all that is asked for.
    api_.set_phase(pod, Phase::ready);
  }
  if (!api_.races().pods_start_at_once()) return;
  controllers_.sync_after_bind(pod);
  for (const PodId next : take_new_pods()) {
    joined_.push_back(next);
    scheduler_.enqueue(next);
  }
}

void Engine::pod_preempted(PodId victim) {
  // One that was waiting at Permit had no node yet, and is queued again.
  if (api_.phase(victim) == Phase::pending) return;
  if (options_.arrival == Arrival::together) {
    api_.remove(victim, Deleter::preemption);
    return;
  }
  scheduler_.world().notes().assume(
      "victims-not-replaced",
      "victims of preemption are gone at once, and the pods that would replace them are not scheduled");
}

void Engine::lose_nodes(std::span<const NodeId> nodes, Loss kind) {
  NodeLoss& loss = losses_.emplace_back(NodeLoss{kind, {nodes.begin(), nodes.end()}});
  std::vector<PodId> all_pods;
  for (const NodeId node : nodes) std::ranges::copy(cluster().pods_on(node), std::back_inserter(all_pods));
  std::ranges::sort(all_pods);
  std::erase_if(all_pods, [&](PodId pod) { return api_.phase(pod) == Phase::absent; });
  for (const PodId pod : all_pods) {
    if (is_active(api_.phase(pod)) && !kube::belongs_to_its_node(catalog().pod(pod).meta)) loss.pods.push_back(pod);
  }
  loss.exceeded_budgets = evictions_.exceeded_by(loss.pods);
  World& world = scheduler_.world();
  if (kind == Loss::cordoned) {
    for (const NodeId node : nodes) world.cordon(node);
    std::ranges::sort(loss.nodes, {}, [&](NodeId node) -> const std::string& { return catalog().node_name(node); });
    std::ranges::copy(loss.nodes, std::back_inserter(undrained_));
    return;
  }
  // In reverse, so that a controller makes their successors in their own order.
  for (auto pod = all_pods.rbegin(); pod != all_pods.rend(); ++pod) api_.remove(*pod, Deleter::node_loss);
  for (const NodeId node : nodes) {
    if (kind == Loss::removed) {
      world.remove_node(node);
    } else {
      world.make_unreachable(node);
    }
    controllers_.node_changed(node);
  }
  pending_.cluster_changed();
  if (keeps_time()) scheduler_.retries()->nodes_lost();
  if (has_started_) return;
  // The garbage collector deletes a daemon's pod that was waiting for one of these nodes.
  for (PodId pod = 0; pod < catalog().pod_count(); ++pod) {
    if (api_.phase(pod) != Phase::pending || !kube::belongs_to_its_node(catalog().pod(pod).meta)) continue;
    const NodeId target = catalog().find_node(kube::daemon_target(catalog().pod(pod)));
    if (std::ranges::count(nodes, target) > 0) api_.remove(pod, Deleter::node_loss);
  }
}

/// kubectl goes on to the next node when it has no pod left to wait for. By then the successors of those have usually
/// been made and tried, so a node that has pods takes a round.
void Engine::drain_next_node() {
  const Races& races = api_.races();
  while (can_drain_next_node()) {
    std::vector<PodId> pods(cluster().pods_on(undrained_.front()).begin(), cluster().pods_on(undrained_.front()).end());
    undrained_.pop_front();
    races.order_evictions(pods);
    for (const PodId pod : pods) {
      if (!kube::belongs_to_its_node(catalog().pod(pod).meta)) evictions_.request(pod);
    }
    if (races.drain_outruns_controllers()) evictions_.evict_requested();
  }
  evictions_.evict_requested();
  if (races.eviction_beats_rollout() || !is_changing()) evictions_.retry_refused();
}

void Engine::place_afresh() {
  for (PodId id = 0; id < catalog().pod_count(); ++id) {
    const kube::Pod& pod = catalog().pod(id);
    const Phase phase = api_.phase(id);
    if (!is_bound(phase) || kube::belongs_to_its_node(pod.meta)) continue;
    const kube::Workload* workload = catalog().inventory().top_controller_of(pod.meta);
    if (workload != nullptr && !workload->pod.node_name.empty()) continue;
    if (scheduler_.handle_for(id) == nullptr) {
      scheduler_.world().notes().assume(
          "other-scheduler-pods-stay",
          fmt::format("the pods of {} stay where they are, as no profile has that name", pod.spec->scheduler_name));
    } else if (phase == Phase::terminating) {
      api_.remove(id, Deleter::node_loss);
    } else {
      scheduler_.world().remove(id);
      api_.set_phase(id, Phase::pending);
    }
  }
}

void Engine::withhold(std::span<const PodId> pods) {
  is_withheld_.resize(catalog().pod_count());
  for (const PodId pod : pods) is_withheld_[pod] = true;
  if (!pods.empty()) controllers_.suspend(api_.ownership().owner_of(pods.front()));
}

void Engine::place_withheld(std::span<const PodId> pods) {
  scheduler_.stop_preempting();
  std::vector<PodId> batch;
  for (const PodId pod : pods) {
    if (api_.phase(pod) == Phase::pending) batch.push_back(pod);
    if (api_.phase(pod) == Phase::absent) create_planned_pod(pod);
  }
  std::ranges::copy(take_new_pods(), std::back_inserter(batch));
  scheduler_.schedule(batch);
  kubelets_.sync();
}

/// Takes up what the input leaves open.
void Engine::start() {
  std::vector<PodId> of_the_release;
  for (PodId id = 0; id < catalog().pod_count(); ++id) {
    const Phase phase = api_.phase(id);
    const kube::Pod& pod = catalog().pod(id);
    if (keeps_time() && !is_withheld_.empty() && is_withheld_[id]) continue;
    if (phase == Phase::pending) {
      note_tried(id);
      unscheduled_.push_back(id);
    } else if (phase == Phase::terminating) {
      const bool stays =
          is_stuck_terminating(pod, catalog().inventory()) || api_.keeps_deleted_pods(cluster().node_of(id));
      if (!stays) terminating_.push_back(id);
    } else if (pod.planned && !pod.generated && !pod.extras().turns.any() &&
               (is_withheld_.empty() || !is_withheld_[id])) {
      // A Pod of the manifests that admission refuses, or that names a node which does not exist.
      of_the_release.push_back(id);
    }
  }
  // It gives each pod the scheduler's verdict on the cluster as it is, so no time passes.
  if (options_.arrival == Arrival::one_by_one) terminating_.clear();
  if (!input_.admitted.before_release.empty()) {
    run_one_after_another(input_.admitted.before_release);
    collect_garbage();
  }
  for (const PodId pod : of_the_release) create_planned_pod(pod);
  if (options_.arrival == Arrival::one_by_one) return;
  taint_evictions_ = taint_evictions(cluster());
  if (!taint_evictions_.empty() && api_.races().controllers_beat_taints()) controllers_.sync();
  evict_for_taints(0);
}

void Engine::create_planned_pod(PodId pod) {
  if (std::optional<std::string> refusal = api_.create(pod, &catalog().pod(pod)))
    refused_pods_.push_back({pod, std::move(*refusal)});
}

void Engine::note_tried(PodId pod) {
  if (has_tried_[pod]) return;
  has_tried_[pod] = true;
  tried_.push_back(pod);
}

std::vector<PodId> Engine::take_new_pods() {
  std::vector<PodId> to_schedule;
  for (const auto& [pod, node_name] : api_.take_new_pods()) {
    if (api_.phase(pod) != Phase::pending) continue;
    note_tried(pod);
    if (node_name.empty()) {
      to_schedule.push_back(pod);
    } else {
      scheduler_.forget(pod);
      kubelets_.admit(pod, node_name);
    }
  }
  return to_schedule;
}

/// Whether the cluster has something to do by itself, without kubectl.
bool Engine::is_changing() const {
  if (reservations_ != nullptr && reservations_->has_work()) return true;
  return !unscheduled_.empty() || controllers_.has_work() || kubelets_.has_work();
}

bool Engine::has_work() const { return can_drain_next_node() || evictions_.has_work() || is_changing(); }

void Engine::run(Until until) {
  if (!std::exchange(has_started_, true)) start();
  if (until == Until::pause) {
    do {
      run_round(/*tries_all_pending=*/false);
    } while (has_work() || scale_up(until));
    return;
  }
  do {
    while (has_work() || pending_.has_stale_pods()) {
      run_round(/*tries_all_pending=*/!has_work());
    }
  } while (scale_up(until) || fire_next_timer());
  note_fixed_nodes();
  if (std::exchange(is_release_over_, true) || input_.admitted.after_release.empty()) return;
  run_one_after_another(input_.admitted.after_release);
  run();
}

void Engine::run_round(bool tries_all_pending) {
  if (reservations_ != nullptr && reservations_->end_lapsed()) cluster_changed();
  drain_next_node();
  controllers_.sync();
  evictions_.release_job_pods(
      [&](PodId pod) { return controllers_.controller(api_.ownership().owner_of(pod)).keeps_finalizer_on(pod, api_); });
  if (api_.races().waiting_pod_gets_disk()) kubelets_.sync();
  write_budget_statuses();
  std::vector<PodId> pods = std::exchange(unscheduled_, {});
  std::erase_if(pods, [&](PodId pod) { return api_.phase(pod) != Phase::pending; });
  std::ranges::copy(take_new_pods(), std::back_inserter(pods));
  // New pods may complete the gang of one that is waiting.
  if (pending_.has_stale_pods() || (!pods.empty() && options_.arrival == Arrival::together)) {
    std::ranges::copy(pending_.take(api_, tries_all_pending), std::back_inserter(pods));
  }
  sort_without_repeats(pods);
  api_.races().order_arrivals(pods);
  if (shuffles_arrivals_) Races(catalog(), options_.ties.seed).shuffle_arrivals(pods);
  if (goes_first_) {
    const auto others = std::ranges::stable_partition(pods, goes_first_);
    schedule({pods.begin(), others.begin()}, Scheduler::Retries::not_yet);
    pods.erase(pods.begin(), others.begin());
  }
  schedule(std::move(pods));
  kubelets_.sync();
  write_budget_statuses();
  if (catalog().is_plain()) check_counts();
}

/// Pods that arrive one by one meet the statuses that the input has, as no time passes.
void Engine::write_budget_statuses() {
  if (options_.arrival == Arrival::together) evictions_.write_statuses();
}

void Engine::schedule(std::vector<PodId> pods, Scheduler::Retries retries) {
  if (reservations_ != nullptr) {
    const std::vector<PodId> reserve_pods = reservations_->take_pending();
    pods.insert(pods.begin(), reserve_pods.begin(), reserve_pods.end());
  }
  if (keeps_time()) {
    scheduler_.schedule_now(pods, retries);
    joined_.clear();
    return;
  }
  if (pods.empty()) return;
  scheduler_.schedule(pods);
  std::ranges::copy(std::exchange(joined_, {}), std::back_inserter(pods));
  pending_.add_failed(pods, api_);
}

/// Whether anything is held up that the end of a terminating pod could let go on.
bool Engine::is_waiting() const {
  if (reservations_ != nullptr && reservations_->has_pending()) return true;
  if (!pending_.empty() || !evictions_.awaited().empty() || kubelets_.has_problems()) return true;
  return std::ranges::any_of(controllers_.active_controllers(), [&](const Controller* controller) {
    const bool has_terminating_pods = controller->updated().terminating + controller->outdated().terminating > 0;
    return has_terminating_pods ? !controller->is_rolled_out().value_or(false) : controller->was_refused();
  });
}

bool Engine::end_terminating_pods() {
  if (terminating_.empty()) return false;
  scheduler_.world().notes().assume("terminating-pods-end",
                                    "the pods that are terminating in the input are taken to end");
  for (const PodId pod : std::exchange(terminating_, {})) {
    if (api_.phase(pod) == Phase::terminating) api_.remove(pod, Deleter::controller);
  }
  return true;
}

/// Returns whether there was one.
bool Engine::fire_next_timer() {
  // While nothing waits for them, terminating pods stay in the result as the input has them.
  if (!terminating_.empty() && is_waiting()) return end_terminating_pods();
  if (taint_evictions_.empty()) return false;
  evict_for_taints(taint_evictions_.back().seconds);
  return true;
}

/// Those whose toleration has run out after `seconds`.
void Engine::evict_for_taints(std::int64_t seconds) {
  World& world = scheduler_.world();
  world.advance_to(std::max<Duration>(world.now(), std::min(std::chrono::seconds(seconds), longest_run)));
  while (!taint_evictions_.empty() && taint_evictions_.back().seconds <= seconds) {
    const TaintEviction eviction = taint_evictions_.back();
    taint_evictions_.pop_back();
    if (cluster().node_of(eviction.pod) != eviction.node || !is_active(api_.phase(eviction.pod))) continue;
    world.notes().assume("taint-eviction",
                         fmt::format("a NoExecute taint of node {} evicts the pods that do not tolerate it for ever",
                                     catalog().node_name(eviction.node)));
    api_.remove(eviction.pod, Deleter::taint);
  }
}

/// With --plain, every counter is held against a recount after each round.
void Engine::check_counts() const {
  const auto demand = [](bool holds, const char* what) {
    if (!holds) throw std::logic_error(fmt::format("a recount disagrees with {}", what));
  };
  for (const Controller* controller : controllers_.active_controllers())
    demand(controller->counts_agree(api_), "a controller");
  demand(evictions_.counts_agree(), "a disruption budget");
  demand(cluster().usage_agrees_with_pods(), "the use of a node");
  demand(api_.quotas_agree(input_.admitted.quotas), "a quota");
  for (PodId pod = 0; pod < catalog().pod_count(); ++pod) {
    // In a run that keeps time, a pod may wait at Permit from one round to the next.
    if (keeps_time() && api_.phase(pod) == Phase::pending) continue;
    demand(is_bound(api_.phase(pod)) || cluster().node_of(pod) == no_node, "the phase of a pod");
  }
}

std::vector<PodId> Engine::tried_pods() const {
  std::vector<PodId> pods = tried_;
  sort_without_repeats(pods);
  return pods;
}

std::vector<MissingPod> Engine::missing_pods() const {
  std::vector<MissingPod> missing = refused_pods_;
  for (const Controller* controller : controllers_.active_controllers()) {
    std::ranges::move(controller->missing_pods(api_), std::back_inserter(missing));
  }
  return missing;
}

}  // namespace koord::sim
