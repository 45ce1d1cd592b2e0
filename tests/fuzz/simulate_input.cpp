#include "simulate_input.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "sim/commands/autoscaling.hpp"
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

sim::CommonOptions common_options_of(const ScratchFiles& files) {
  sim::CommonOptions common;
  common.files = {files.path("cluster")};
  if (!files.path_if_saved("file").empty()) common.files.push_back(files.path("file"));
  if (std::filesystem::exists(files.path("bundle"))) common.files.push_back(files.path("bundle"));
  if (!files.path_if_saved("workload-kinds").empty()) common.workload_kind_files = {files.path("workload-kinds")};
  common.config_file = files.path_if_saved("config");
  common.expect_file = files.path_if_saved("expect");
  common.pools_file = files.path_if_saved("autoscale");
  common.has_seed = true;
  common.format = sim::Format::json;
  return common;
}

}  // namespace

std::vector<NamedText> simulate_texts_in(std::string_view bytes, std::initializer_list<std::string_view> own_names) {
  std::vector<NamedText> texts = named_texts_in(bytes);
  const auto is_read = [&](const NamedText& file) {
    return is_one_of(file.name, {"autoscale", "cluster", "config", "expect", "file", "workload-kinds"}) ||
           file.name.starts_with("bundle/") || is_one_of(file.name, own_names);
  };
  if (texts.empty() || !std::ranges::all_of(texts, is_read) || asks_for_a_large_cluster(bytes)) return {};
  texts.insert(texts.begin(), {"cluster", usual_cluster});
  return texts;
}

bool is_answered(const ScratchFiles& files, const std::function<sim::Answer(const sim::CommonOptions&)>& ask) {
  std::optional<std::string> report;
  may_refuse([&] {
    const sim::Answer answer = sim::ask_with_pools(common_options_of(files), ask);
    Output out = Output::to_memory();
    sim::write_report(out, answer, sim::Format::json);
    report = out.take();
  });
  if (report) must_succeed("a report is JSON", [&] { doc::parse_json(*report, "the report"); });
  return report.has_value();
}

}  // namespace koord::fuzz
