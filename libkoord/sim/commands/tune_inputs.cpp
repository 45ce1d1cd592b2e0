#include "sim/commands/tune_inputs.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/text.hpp"
#include "koordinator/keys.hpp"
#include "kube/history/annotations.hpp"
#include "sim/commands/autoscaling.hpp"
#include "sim/commands/conclusion.hpp"
#include "sim/tune/survey.hpp"

namespace koord::sim {
namespace {

using tuning::Goal;

void refuse_shared_files(const TuneOptions& options) {
  std::vector<std::string> searched_files = options.searched_files;
  searched_files.push_back(options.trace_file);
  for (const std::string& reported : options.reported_files) {
    for (const std::string& searched : searched_files) {
      std::error_code unreadable;
      if (!std::filesystem::equivalent(reported, searched, unreadable)) continue;
      throw Error::bad_input("is both searched on and reported on", {.file = reported},
                             "a gain counts only on what the search has not seen");
    }
  }
}

void refuse_unpriced_pools(const CommonOptions& common) {
  if (common.pools_question == nullptr) {
    throw Error::bad_input("cost needs the prices of nodes", {.field = "--goal"},
                           "give --autoscale a NodePools file in which each pool has a price");
  }
  for (const kube::NodePool& pool : common.pools_question->pools.pools) {
    if (!pool.price) throw Error::bad_input("has no price, so its nodes would seem to be free", pool.place);
  }
}

/// The name under which the settled pods request the resource.
std::string requested_name(const std::string& name, const tuning::TrialInputs& inputs) {
  tuning::Survey survey;
  for (const auto& input : inputs) survey.count_requests(input->catalog());
  const std::vector<std::string> requested = survey.resources();
  if (std::ranges::count(requested, name) > 0) return name;
  // Koordinator's webhook spells the short name out.
  const std::string_view spelt_out = koordinator::resource::gpu_memory_ratio;
  if (name == koordinator::resource::gpu && std::ranges::count(requested, spelt_out) > 0) return std::string(spelt_out);
  std::vector<std::string_view> goals(std::begin(Goal::words), std::end(Goal::words));
  // Resources are not guessed at, as "gpu" is one letter from "cpu".
  const std::string hint = did_you_mean(name, goals);
  goals.insert(goals.end(), requested.begin(), requested.end());
  throw Error::bad_input(fmt::format("\"{}\" is no goal, nor a resource that pods request and nodes have", name),
                         {.field = "--goal"}, hint.empty() ? "this input's goals are " + join(goals, ", ") : hint);
}

/// One input, before it is known whether the runs are replays.
struct ReadInput {
  std::string name;
  Input input;
  Trace trace;

  bool needs_a_clock() const {
    return trace.form == Trace::Form::tasks || trace.form == Trace::Form::recorder ||
           input.inventory.coverage.recording().has_value();
  }

  bool has_run_times() const {
    const auto has_one = [](const kube::Meta& meta) {
      return meta.annotations.find(kube::runs_for_annotation) != nullptr;
    };
    for (const kube::Pod& pod : input.inventory.pods) {
      if (has_one(pod.meta)) return true;
    }
    for (const auto& workloads : input.inventory.workloads) {
      for (const kube::Workload& workload : workloads) {
        if (has_one(workload.meta) || has_one(workload.pod.meta)) return true;
      }
    }
    return false;
  }
};

/// A file of --search-on or --report-on is what -f takes, or else what --trace takes.
Trace trace_or_objects(const std::string& path) {
  std::error_code unreadable;
  const bool may_be_a_trace =
      std::filesystem::is_regular_file(path, unreadable) && !path.ends_with(".yaml") && !path.ends_with(".yml");
  return may_be_a_trace ? Trace::read(path) : Trace{Trace::Form::objects, path};
}

/// Reads the files that all inputs share only once, as they may come from a pipe.
class TuneReader {
 public:
  explicit TuneReader(const CommonOptions& common) : common_(common) {
    // A run that needs more nodes has them planned here, as asking the whole question again would lose the search.
    if (common.pools_question != nullptr) pools_ = std::make_shared<kube::NodePools>(common.pools_question->pools);
    common_.pools_question = nullptr;
    common_.expect_file.clear();
  }

  const Config& start() const { return *start_; }

  /// The shared files, with this trace or these objects. Without either, it is the shared files alone.
  ReadInput read(Trace own) {
    Input input = load(own);
    const kube::Version version = input.inventory.release.version();
    if (start_ && version.minor_text() != release_) {
      throw Error::bad_input(
          fmt::format("is of Kubernetes {}, and the first input of {}", version.minor_text(), release_),
          {.file = own.name}, "name the release to tune for with --kube-version");
    }
    const doc::Document config = start_ ? start_->document : input.config.document;
    input.configure(common_, config.root());
    input.inventory.node_pools = pools_;
    if (!start_) start_ = input.config;
    release_ = version.minor_text();
    return {own.name, std::move(input), std::move(own)};
  }

 private:
  Input load(const Trace& own) {
    const bool has_objects = own.form == Trace::Form::objects;
    if (common_.files.empty() || own.form == Trace::Form::recorder) {
      CommonOptions options = common_;
      if (start_) options.config_file.clear();
      if (!has_objects) return read_replay_input(options, own);
      options.files = {own.name};
      return read_files(options);
    }
    if (!shared_) shared_ = read_files(common_);
    Input input = *shared_;
    if (has_objects) {
      kube::load_objects({own.name}, load_options(common_), input.inventory);
      input.choose_release(release_options(common_));
    }
    return input;
  }

  static Input read_files(const CommonOptions& options) {
    return Input::read_with_times(options, [](const kube::Inventory&) {});
  }

  CommonOptions common_;
  std::shared_ptr<const kube::NodePools> pools_;
  std::optional<Input> shared_;
  std::optional<Config> start_;
  std::string release_;
};

bool are_replays(const TuneOptions& options, Goal::Kind goal, std::span<const ReadInput> inputs) {
  if (options.replays || !options.trace_file.empty() || goal == Goal::Kind::wait) return true;
  if (goal == Goal::Kind::cost && std::ranges::any_of(inputs, &ReadInput::has_run_times)) return true;
  return std::ranges::any_of(inputs, &ReadInput::needs_a_clock);
}

}  // namespace

TuneInputs TuneInputs::read(const CommonOptions& common, const TuneOptions& options) {
  refuse_shared_files(options);
  TuneInputs inputs{std::make_unique<TuneTerms>(TuneTerms{.options = common})};
  Goal& goal = inputs.terms->goal;
  goal.kind = Goal::kind_named(options.goal);
  goal.nodes_may_come = common.pools_question != nullptr;
  if (goal.kind == Goal::Kind::cost) refuse_unpriced_pools(common);

  TuneReader reader(common);
  std::vector<ReadInput> all;
  if (!options.trace_file.empty()) all.push_back(reader.read(Trace::read(options.trace_file)));
  for (const std::string& file : options.searched_files) all.push_back(reader.read(trace_or_objects(file)));
  if (all.empty()) all.push_back(reader.read({}));
  const std::size_t searched = all.size();
  for (const std::string& file : options.reported_files) all.push_back(reader.read(trace_or_objects(file)));
  inputs.start = reader.start();

  goal.has_clock = are_replays(options, goal.kind, all);
  if (goal.has_clock && common.arrival != "together")
    throw Error::bad_input("means nothing in a replay, where each pod has its own time", {.field = "--arrival"});
  inputs.terms->expectations =
      read_expectations(common, goal.has_clock ? Expectation::Span::replay : Expectation::Span::run);
  for (ReadInput& each : all) {
    tuning::TrialInputs& list = inputs.searched.size() < searched ? inputs.searched : inputs.reported;
    list.push_back(trial_input(std::move(each.name), std::move(each.input), std::move(each.trace), *inputs.terms));
  }
  if (inputs.reported.empty()) inputs.reported = inputs.searched;
  if (goal.kind == Goal::Kind::resource) goal.resource = requested_name(options.goal, inputs.searched);
  return inputs;
}

}  // namespace koord::sim
