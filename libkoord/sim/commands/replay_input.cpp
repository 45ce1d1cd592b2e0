#include "sim/commands/replay_input.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "doc/input.hpp"
#include "kube/history/recorder_file.hpp"

namespace koord::sim {

namespace {

constexpr std::size_t largest_trace = std::size_t{1} << 30;

/// Whether it starts as YAML or JSON does, after any comments.
bool holds_objects(std::string_view text) {
  while (text.starts_with('#')) text = trim(text.substr(std::min(text.find('\n'), text.size())));
  constexpr std::string_view starts[] = {"{", "[", "---", "apiVersion:", "kind:", "metadata:", "items:"};
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

}  // namespace

Trace Trace::read(const std::string& path) {
  if (path.empty()) return {};
  constexpr std::string_view sheets[] = {".xlsx", ".xls", ".ods", ".numbers"};
  if (std::ranges::any_of(sheets, [&](std::string_view suffix) { return path.ends_with(suffix); }))
    throw Error::bad_input("is a spreadsheet's own file", {.file = path}, "save it as CSV");
  doc::Input file = doc::Input::open(path);
  Trace trace{Form::tasks, file.name()};
  do {
    if (trace.text.size() + file.window().size() > largest_trace)
      throw Error::bad_input("passes the limit of 1 GiB", {.file = trace.name},
                             "give a larger file of snapshot --watch with -f");
    trace.text += file.window();
    file.consume(file.window().size());
  } while (file.extend());
  const std::string_view text = trim(trace.text);
  if (kube::is_recorder_file(text)) {
    trace.form = Form::recorder;
  } else if (holds_objects(text)) {
    if (path == "-") throw Error::bad_input("holds objects", {.file = trace.name}, "give those with -f -");
    return {Form::objects, path};
  }
  return trace;
}

Input read_replay_input(const CommonOptions& common, const Trace& trace) {
  if (common.arrival != "together")
    throw Error::bad_input("means nothing in a replay, where each pod has its own time", {.field = "--arrival"});
  CommonOptions options = common;
  if (trace.form == Trace::Form::objects) options.files.push_back(trace.name);
  const auto add_recorded = [&](kube::Inventory& inventory) {
    if (trace.form != Trace::Form::recorder) return;
    const kube::LoadOptions loading = load_options(common);
    kube::read_recorder_file(trace.text, trace.name,
                             [&](const kube::Object& object) { kube::load_object(object, loading, inventory); });
  };
  if (options.files.empty() && trace.form != Trace::Form::recorder &&
      (trace.form == Trace::Form::none || common.pools_file.empty()))
    throw Error::bad_input("there is no cluster", {}, "name its nodes with -f PATH");
  return Input::read_with_times(options, add_recorded);
}

std::unique_ptr<const ReplayInput> settle_for_replay(Input& input, const Trace& trace, const CommonOptions& common) {
  input.edit(common);
  std::vector<Task> tasks;
  if (trace.form == Trace::Form::tasks)
    tasks = add_tasks(trace.text, trace.name, common.ns.empty() ? "default" : common.ns, input.inventory);
  const kube::SettleOptions settling = input.settle_options();
  return std::make_unique<ReplayInput>(std::move(input.inventory), tasks, input.scenario, input.config, path_of(common),
                                       settling);
}

}  // namespace koord::sim
