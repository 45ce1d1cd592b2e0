// The files that `simulate` takes, from their bytes to the answer.
#include <algorithm>

#include "base/file_guard.hpp"
#include "base/text.hpp"
#include "host/root.hpp"
#include "kube/read/load.hpp"
#include "sim/commands/commands.hpp"
#include "sim/commands/steps_file.hpp"
#include "simulate_input.hpp"
#include "target.hpp"

namespace koord::fuzz {
namespace {

/// A step may name any path.
void refuse_steps_with_other_files(const std::string& steps_file, const ScratchFiles& files) {
  if (steps_file.empty()) return;
  for (const sim::Step& step : sim::read_steps(steps_file)) {
    if (std::ranges::any_of(step.files, [&](const std::string& file) { return file != files.path("applied"); }))
      throw Error::bad_input("applies a file that is not the input's");
  }
}

/// The text "tune" has three lines: --goal, --budget and --keep.
sim::TuneOptions tune_options_in(const ScratchFiles& files) {
  const std::string text = host::read_file(files.path("tune")).value();
  std::vector<std::string_view> lines = split(text, "\n");
  lines.resize(3);
  const bool is_brief = parse_integer(lines[1]).value_or(0) <= 8 &&
                        parse_duration(lines[1]).value_or(Duration()) <= std::chrono::milliseconds(100);
  sim::TuneOptions options{.goal = std::string(lines[0]),
                           .written_file = files.path("tuned.yaml"),
                           .budget = is_brief && !lines[1].empty() ? std::string(lines[1]) : "2",
                           .seeds = 4};
  if (!lines[2].empty()) options.kept_plugins.emplace_back(lines[2]);
  return options;
}

sim::Answer ask_what_the_files_suit(const ScratchFiles& files, const sim::CommonOptions& common) {
  if (!files.path_if_saved("tune").empty()) return sim::tune(common, tune_options_in(files));
  if (!files.path_if_saved("usage").empty()) return sim::shrink(common, {.usage_file = files.path("usage")});
  if (!files.path_if_saved("add-node").empty())
    return sim::measure_capacity(common, {.node_file = files.path("add-node")});
  refuse_steps_with_other_files(files.path_if_saved("steps"), files);
  return sim::place(common, {.prefer_file = files.path_if_saved("prefer"),
                             .state_file = files.path("state.json"),
                             .steps_file = files.path_if_saved("steps")});
}

}  // namespace

void simulate_files(std::string_view bytes) {
  const std::vector<NamedText> texts =
      simulate_texts_in(bytes, {"add-node", "applied", "prefer", "steps", "tune", "usage"});
  if (texts.empty()) return;
  const ScratchFiles files(texts);
  if (!is_answered(files, [&](const auto& common) { return ask_what_the_files_suit(files, common); })) return;

  // Within one command, no output may also be an input.
  file_guard::reset();
  if (const std::string state = files.path_if_saved("state.json"); !state.empty()) {
    kube::Inventory read_back;
    must_succeed("a written state can be read", [&] { kube::load_objects({state}, {}, read_back); });
  }
  if (const std::string tuned = files.path_if_saved("tuned.yaml"); !tuned.empty()) {
    Output shown = Output::to_memory();
    must_succeed("a tuned configuration can be read",
                 [&] { sim::show_config(shown, {.config_file = tuned}, sim::Format::json, /*wrapped=*/false); });
  }
}

}  // namespace koord::fuzz
