// The files that `simulate` takes, from their bytes to the answer. Their names in an input are those of the options.
#include <algorithm>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "kube/read/load.hpp"
#include "scratch_files.hpp"
#include "sim/commands/autoscaling.hpp"
#include "sim/commands/commands.hpp"
#include "sim/commands/steps_file.hpp"
#include "target.hpp"

namespace koord::fuzz {
namespace {

/// For an input that has no cluster of its own.
constexpr std::string_view usual_cluster = R"(
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata: {name: a, labels: {pool: small, topology.kubernetes.io/zone: a}}
  status: &room {allocatable: {cpu: 4, memory: 8Gi, pods: 9}}
- {apiVersion: v1, kind: Node, metadata: {name: b, labels: {topology.kubernetes.io/zone: b}}, status: *room}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 2
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: main, image: web, resources: {requests: {cpu: 1, memory: 1Gi}}}]}
)";

/// From a hundred to a million pods or nodes are within the limits, and take too long under the sanitizers.
bool asks_for_a_large_cluster(std::string_view bytes) {
  for (const std::string_view word : {"eplicas", "parallelism", "completions", "instances", "min:", "scale:", "each"}) {
    for (std::size_t at = bytes.find(word); at != std::string_view::npos; at = bytes.find(word, at + 1)) {
      std::string_view rest = bytes.substr(at, bytes.find_first_of(",\n", at) - at);
      rest.remove_prefix(std::min(rest.size(), rest.find_first_of("123456789")));
      const double count = parse_real(rest.substr(0, rest.find_first_not_of("0123456789.e"))).value_or(0);
      if (count >= 100 && count <= 1e6) return true;
    }
  }
  return false;
}

/// A step may name any path.
bool applies_other_files(const std::string& steps_file, const ScratchFiles& files) {
  if (steps_file.empty()) return false;
  return std::ranges::any_of(sim::read_steps(steps_file), [&](const sim::Step& step) {
    return std::ranges::any_of(step.files, [&](const std::string& file) { return file != files.path("applied"); });
  });
}

/// The report, or nothing if the input is refused.
std::optional<std::string> report_on(const ScratchFiles& files) try {
  sim::CommonOptions common;
  common.files = {files.path("cluster")};
  if (!files.path_if_saved("file").empty()) common.files.push_back(files.path("file"));
  if (!files.path_if_saved("workload-kinds").empty()) common.workload_kind_files = {files.path("workload-kinds")};
  common.config_file = files.path_if_saved("config");
  common.expect_file = files.path_if_saved("expect");
  common.pools_file = files.path_if_saved("autoscale");
  common.has_seed = true;
  common.format = sim::Format::json;
  const sim::PlaceOptions placing{.prefer_file = files.path_if_saved("prefer"),
                                  .state_file = files.path("state.json"),
                                  .steps_file = files.path_if_saved("steps")};
  const sim::ShrinkOptions shrinking{.usage_file = files.path_if_saved("usage")};
  if (applies_other_files(placing.steps_file, files)) return std::nullopt;

  const sim::Answer answer = sim::ask_with_pools(common, [&](const sim::CommonOptions& options) {
    return shrinking.usage_file.empty() ? sim::place(options, placing) : sim::shrink(options, shrinking);
  });
  Output out = Output::to_memory();
  sim::write_report(out, answer, common.format);
  return out.take();
} catch (const Error& error) {
  require(!error.message().empty(), "a refusal has a reason");
  return std::nullopt;
}

}  // namespace

void simulate_files(std::string_view bytes) {
  std::vector<NamedText> texts = named_texts_in(bytes);
  const auto is_unread = [](const NamedText& file) {
    return !is_one_of(file.name, {"applied", "autoscale", "cluster", "config", "expect", "file", "prefer", "steps",
                                  "usage", "workload-kinds"});
  };
  if (texts.empty() || std::ranges::any_of(texts, is_unread) || asks_for_a_large_cluster(bytes)) return;
  texts.insert(texts.begin(), {"cluster", usual_cluster});
  const ScratchFiles files(texts);
  const std::optional<std::string> report = report_on(files);
  if (!report) return;

  must_succeed("a report is JSON", [&] { doc::parse_json(*report, "the report"); });
  const std::string state = files.path_if_saved("state.json");
  kube::Inventory read_back;
  if (!state.empty()) must_succeed("a written state can be read", [&] { kube::load_objects({state}, {}, read_back); });
}

}  // namespace koord::fuzz
