#include <fmt/core.h>

#include <filesystem>

#include "base/text.hpp"
#include "kube/api/requests.hpp"
#include "kube/controllers/size_limits.hpp"
#include "sim/scenario/capacity.hpp"
#include "sim/scenario/drill.hpp"
#include "sim/scenario/remedy.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

/// A slip in the name of a file is best reported as that.
bool names_a_file(const std::string& source) {
  std::error_code ignored;
  const std::filesystem::path path(source);
  return source == "-" || path.is_absolute() || source.starts_with('.') || std::filesystem::exists(path, ignored) ||
         is_one_of(path.extension().string(), {".yaml", ".yml", ".json"});
}

/// What is copied, and the other objects of its file.
class Original {
 public:
  /// `source` is a file, or else the name of a workload of the input.
  Original(const std::string& source, const kube::LoadOptions& loading, const kube::Inventory& input)
      : loading_(loading) {
    own_.notes = input.notes.with_same_acceptance();
    if (names_a_file(source)) {
      read(source);
    } else {
      using enum kube::Workload::Kind;
      workload_ = &kube::find_workload(
          source, loading.ns.empty() ? "default" : loading.ns,
          {deployment, stateful_set, daemon_set, replica_set, replication_controller, job, cron_job},
          {.field = "--copies-of"}, input);
    }
    if (workload_ != nullptr && workload_->kind == kube::Workload::Kind::daemon_set) {
      throw Error::bad_input("has one pod on each node, so there is nothing to count",
                             workload_->meta.place("DaemonSet"));
    }
  }

  std::string title() const { return workload_ != nullptr ? workload_->title() : "Pod " + own_.pods[0].meta.key(); }

  /// More than fit on the empty nodes by requests alone.
  std::size_t likely_bound(const kube::Inventory& inventory) const {
    kube::PodSpec spec = workload_ != nullptr ? *workload_->pod.spec : *own_.pods[0].spec;
    kube::apply_pod_defaults(spec);
    const kube::ResourceList requests = kube::pod_requests(spec);
    double total = 1;
    for (const kube::Node& node : inventory.nodes) {
      double most = node.allocatable["pods"].real();
      for (const auto& [name, amount] : requests) {
        if (!amount.is_zero()) most = std::min(most, node.allocatable[name].real() / amount.real());
      }
      total += most;
    }
    return static_cast<std::size_t>(std::min<double>(total, kube::most_pods)) + 1;
  }

  /// Copies of a bare Pod need room after a loss only if something makes them again.
  void make_again_when_lost() { is_made_again_ = true; }

  /// Returns the position in the input that the copies have.
  std::uint32_t add_to(kube::Inventory& inventory, std::size_t count) const {
    for (const Companion& object : companions_) {
      kube::load_object({object.api_version, object.kind, object.document.root()}, loading_, inventory);
    }
    inventory.notes.add_all(own_.notes);
    const std::uint32_t order = ++inventory.objects_read;
    if (workload_ != nullptr) {
      kube::Workload copy = *workload_;
      renew(copy.meta, order);
      while (inventory.workloads_of(copy.kind).find(copy.meta.ns, copy.meta.name) != nullptr) copy.meta.name += "x";
      copy.replicas = static_cast<std::int64_t>(count);
      copy.pod.node_name.clear();
      copy.live = nullptr;
      copy.stands_for_its_owner = false;
      copy.is_paused = false;
      copy.starts_in_order = false;
      copy.is_indexed = false;
      copy.managed_by.clear();
      // What a running workload has been through is not the copy's.
      copy.keeps_replicas = false;
      copy.current_revision.clear();
      copy.update_revision.clear();
      copy.on_disruption = kube::Workload::OnDisruption::ignore;
      copy.failed_pods = 0;
      copy.has_failed = false;
      copy.ended_indexes.clear();
      inventory.workloads_of(workload_->kind).add(std::move(copy));
      return order;
    }
    kube::Pod model{
        .meta = own_.pods[0].meta, .spec = own_.pods[0].spec, .planned = true, .security = own_.pods[0].security};
    kube::SizeLimits(inventory).add(model, count);
    renew(model.meta, order);
    if (is_made_again_) model.meta.controller = {"apps/v1", "ReplicaSet", model.meta.name};
    for (std::size_t number = 0; count > 0; ++number) {
      kube::Pod copy = model;
      copy.meta.name += fmt::format("-{}", number);
      if (inventory.pods.find(copy.meta.ns, copy.meta.name) != nullptr) continue;
      inventory.pods.add(std::move(copy));
      --count;
    }
    return order;
  }

 private:
  struct Companion {
    std::string api_version, kind;
    doc::Document document;
  };

  void read(const std::string& file) {
    kube::read_objects({file}, [&](const kube::Object& object) {
      const std::size_t before = candidates();
      kube::load_object(object, loading_, own_);
      if (candidates() == before)
        companions_.push_back({std::string(object.api_version), std::string(object.kind), doc::Document(object.field)});
    });
    if (candidates() != 1) {
      throw Error::bad_input(fmt::format("must hold one Pod or workload to copy, but holds {}", candidates()),
                             {.file = file});
    }
    for (const auto& list : own_.workloads) {
      if (!list.empty()) workload_ = &list[0];
    }
  }

  static void renew(kube::Meta& meta, std::uint32_t order) {
    meta.name += "-copy";
    meta.uid.clear();
    meta.terminating = false;
    meta.is_update = false;
    // A controller would count the copies as its own.
    meta.controller = {};
    meta.source.order = order;
  }

  std::size_t candidates() const {
    std::size_t count = own_.pods.size();
    for (const auto& list : own_.workloads) count += list.size();
    return count;
  }

  kube::LoadOptions loading_;
  kube::Inventory own_;
  const kube::Workload* workload_ = nullptr;
  std::vector<Companion> companions_;
  bool is_made_again_ = false;
};

/// Moves those that are placed to the front, and returns their number. They come one by one, unless they wait for each
/// other, as a gang's pods do: then in batches, which double until one is large enough.
std::size_t place_copies(Engine& engine, std::span<PodId> pods) {
  const auto is_running = [&](PodId pod) { return engine.api().phase(pod) == Phase::ready; };
  const Scheduler& scheduler = engine.scheduler();
  std::size_t placed = 0;
  for (std::size_t size = 1; placed < pods.size();) {
    const std::span<PodId> batch = pods.subspan(placed, std::min(size, pods.size() - placed));
    const Duration start = scheduler.world().now();
    engine.place_withheld(batch);
    const std::size_t failed = batch.end() - std::stable_partition(batch.begin(), batch.end(), is_running);
    placed += batch.size() - failed;
    if (failed < batch.size()) continue;
    const Outcome* first = scheduler.outcome_of(batch.front());
    const bool waited =
        (first != nullptr && first->fate == Outcome::Fate::not_enqueued) || scheduler.world().now() != start;
    if (!waited || placed + failed == pods.size()) break;
    size *= 2;
  }
  return placed;
}

/// Leaves `next` without a reason if all the copies fit.
Copies try_copies(const Question& question, const Original& original, std::size_t count, SeparateRun& last) {
  kube::Inventory edited = question.written;
  const std::uint32_t order = original.add_to(edited, count);
  last.engine.reset();
  last = SeparateRun::of(std::move(edited), question);
  Engine& engine = *last.engine;
  const Catalog& catalog = engine.catalog();
  std::vector<PodId> waiting;
  for (PodId pod = 0; pod < catalog.pod_count(); ++pod) {
    if (catalog.pod(pod).meta.source.order == order) waiting.push_back(pod);
  }
  engine.withhold(waiting);
  engine.run();
  const Summary before = outcome_of(engine).summary;
  Copies copies{.title = original.title(), .left_pending = before.unplaced() + before.not_running};

  copies.count = place_copies(engine, waiting);
  for (const PodId pod : std::span(waiting).first(copies.count))
    ++copies.by_node[catalog.node_name(engine.cluster().node_of(pod))];
  if (copies.count == count) return copies;
  copies.run = result_of(engine, 0);
  if (waiting.empty()) {
    // A quota on the number of objects has refused the workload itself.
    copies.next = {.reason = "NotCreated", .message = copies.run.refused_objects.back().message};
    return copies;
  }
  copies.next = *copies.run.find(waiting[copies.count]);
  copies.nearest = remedies_for(waiting[copies.count], engine.scheduler());
  return copies;
}

Copies most_copies(const Question& question, const Original& original, const std::string& file, SeparateRun& last) {
  // Workloads may yet make pods of their own.
  const std::size_t most = (kube::most_pods - std::min(kube::most_pods, question.written.pods.size())) * 3 / 4;
  // A configuration that ignores a resource lets more fit than requests suggest.
  for (std::size_t count = original.likely_bound(question.written);; count *= 8) {
    Copies copies = try_copies(question, original, std::min(count, most), last);
    if (!copies.next.reason.empty()) return copies;
    if (count >= most) {
      throw Error::bad_input(fmt::format("at least {} copies fit, and more would pass the limit of {} pods",
                                         copies.count, kube::most_pods),
                             {.file = file});
    }
  }
}

/// Why one of the losses would leave too little room with that many copies, or nothing.
std::optional<std::string> lack_of_room_with(std::size_t count, const Question& question, const Original& original,
                                             const SurvivedLosses& losses, Copies& copies, SeparateRun& run) {
  kube::Inventory edited = question.written;
  const std::uint32_t order = original.add_to(edited, count);
  run = SeparateRun::of(std::move(edited), question);
  Engine& engine = *run.engine;
  const auto is_copy = [&](PodId pod) { return engine.catalog().pod(pod).meta.source.order == order; };
  engine.schedule_first(std::not_fn(is_copy));
  engine.run();
  engine.schedule_first(nullptr);
  copies.count = count;
  copies.by_node.clear();
  for (const PodResult& pod : outcome_of(engine).pods) {
    if (!is_copy(pod.id)) continue;
    if (!pod.is_running()) return pod.message;
    ++copies.by_node[engine.catalog().node_name(pod.node)];
  }
  for (const std::string& label : losses.labels) {
    const Drill drill =
        run_drill(engine, label, losses.kind, engine.scheduler().world().notes(), {.doubts_luck = losses.doubts_luck});
    for (const Damage& damage : drill.damages) {
      if (damage.lack_of_room() > 0) return fmt::format("Without {}={}: {}", label, damage.value, damage.text());
    }
  }
  return std::nullopt;
}

}  // namespace

Copies count_copies(const Question& question, const std::string& source, const kube::LoadOptions& loading,
                    SeparateRun& last, const SurvivedLosses& losses) {
  Original original(source, loading, question.written);
  Copies copies = most_copies(question, original, source, last);
  if (losses.labels.empty()) return copies;

  original.make_again_when_lost();
  copies.survived_labels = losses.labels;
  Copies surviving{.title = copies.title,
                   .next = {.reason = "NoRoomAfterLoss"},
                   .left_pending = copies.left_pending,
                   .survived_labels = losses.labels};
  std::size_t enough = 0, too_many = copies.count + 1;
  while (enough + 1 < too_many) {
    const std::size_t count = enough + (too_many - enough) / 2;
    SeparateRun run;
    if (std::optional<std::string> lack = lack_of_room_with(count, question, original, losses, surviving, run)) {
      too_many = count;
      surviving.next.message = std::move(*lack);
    } else {
      enough = count;
    }
  }
  if (enough == copies.count) return copies;
  last.engine.reset();
  lack_of_room_with(enough, question, original, losses, surviving, last);
  surviving.run = result_of(*last.engine, 0);
  return surviving;
}

}  // namespace koord::sim
