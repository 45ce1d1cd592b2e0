#include "sim/commands/replay.hpp"

#include "sim/commands/conclusion.hpp"
#include "sim/commands/diff_sides.hpp"
#include "sim/replay/expectations.hpp"
#include "sim/replay/replay.hpp"

namespace koord::sim {
namespace {

ReplayResult replay_side(Input& input, const Trace& trace, const CommonOptions& common, Answer& answer) {
  const ReplayInput& loaded = answer.adopt(settle_for_replay(input, trace, common));
  RunOptions options = input.run_options;
  if (common.on_progress) {
    const std::size_t pods = loaded.settled.catalog.pod_count();
    options.on_progress = [&, pods](std::uint64_t done) {
      common.on_progress(std::min<std::size_t>(done, pods), pods);
    };
  }
  return replay(loaded, input.config, std::move(options));
}

bool does_harm(const ReplayResult& before, const ReplayResult& after) {
  return after.left_waiting + after.lost.size() > before.left_waiting + before.lost.size() ||
         after.faults.size() > before.faults.size() || after.evictions > before.evictions ||
         after.waits.mean > before.waits.mean;
}

}  // namespace

Answer replay(const CommonOptions& common, const Trace& trace) {
  Answer answer;
  const std::vector<Expectation> expectations = read_expectations(common, Expectation::Span::replay);
  auto& input = answer.keep<Input>(read_replay_input(common, trace));
  ReplayResult result = replay_side(input, trace, common, answer);
  if (!expectations.empty()) answer.verdicts = judge(expectations, result, common.seed);
  answer.is_good_result = expectations.empty() ? result.is_good() : answer.verdicts_hold();
  conclude(answer, common, result.notes, *result.inventory);
  answer.result = std::move(result);
  return answer;
}

Answer diff_replays(const CommonOptions& common, const DiffOptions& options, const Trace& trace) {
  if (!common.expect_file.empty())
    throw Error::bad_input("cannot judge a diff of replays", {.field = "--expect"}, "give it to simulate replay");
  const std::optional<kube::WrittenVersion> other_version = other_version_of(options);
  const bool configs_differ = !options.against_files.empty();
  std::vector<doc::Document> other_configs;
  for (const std::string& file : options.against_files) other_configs.push_back(read_other_config(file));

  Answer answer;
  const Input shared = read_replay_input(common, trace);
  kube::Notes notes = shared.inventory.notes;
  ReplayComparison comparison;
  const auto add_side = [&](Input& input, const std::string& config_file, const std::vector<std::string>& own_files) {
    const std::string name = other_version
                                 ? "Kubernetes " + input.inventory.release.version().text()
                                 : side_name(config_name(config_file, input.config), configs_differ, own_files);
    const auto& result = answer.keep<ReplayResult>(replay_side(input, trace, common, answer));
    notes.add_all(result.notes);
    comparison.sides.push_back({name, &result});
  };

  auto& first = answer.keep<Input>(shared);
  add_own_files(first, options.before_files, !common.config_file.empty(), common);
  add_side(first, common.config_file, options.before_files);
  const ReplayResult& before = *comparison.sides.front().result;
  for (std::size_t at = 0; at < std::max<std::size_t>(1, other_configs.size()); ++at) {
    auto& other = answer.keep<Input>(shared);
    if (other_version) upgrade_control_plane(other, *other_version, common);
    if (configs_differ) other.configure(common, other_configs[at].root());
    add_own_files(other, options.after_files, !common.config_file.empty() || configs_differ, common);
    add_side(other, configs_differ ? options.against_files[at] : "", options.after_files);
    ReplayComparison::Side& side = comparison.sides.back();
    side.changes = changes_between(before, *side.result);
    side.is_good = options.fail_on == "harm" ? !does_harm(before, *side.result) : side.changes.empty();
  }
  answer.is_good_result = std::ranges::all_of(comparison.sides, &ReplayComparison::Side::is_good);
  conclude(answer, common, notes, *before.inventory);
  answer.result = std::move(comparison);
  return answer;
}

}  // namespace koord::sim
