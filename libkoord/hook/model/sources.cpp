#include "hook/model/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "doc/read.hpp"
#include "hook/model/pod_object.hpp"
#include "koordinator/node_slo.hpp"
#include "net/url.hpp"

namespace koord::hook {
namespace {

/// The API server answers a request with this query from its cache.
std::string cached_object_path(std::string_view collection, const std::string& name) {
  return fmt::format("{}/{}?resourceVersion=0", collection, net::url_escaped(name));
}

}  // namespace

Sources::Sources(std::vector<std::string> paths, NodeChoice choice, std::optional<net::ApiClient> api,
                 std::optional<net::ApiClient> kubelet)
    : paths_(std::move(paths)), choice_(std::move(choice)), api_(std::move(api)), kubelet_(std::move(kubelet)) {}

void Sources::read_files() {
  if (paths_.empty()) return;
  Inputs inputs = read_inputs(paths_, choice_);
  // A job that refreshes a file may fail, and leave an empty list.
  const auto require_kept = [](const auto& earlier, const auto& now, std::string_view kind) {
    if (!earlier || now) return;
    throw Error::bad_input(fmt::format("the {} is no longer there", kind), {}, "restart the daemon to go without it");
  };
  require_kept(from_files_.node, inputs.node, "Node");
  require_kept(from_files_.slo, inputs.slo, "NodeSLO");
  require_kept(from_files_.topology, inputs.topology, "NodeResourceTopology");
  from_files_ = std::move(inputs);
}

void Sources::read_node() {
  if (!api_ || from_files_.node) return;
  from_servers_.node = hook::read_node(api_->get(cached_object_path("/api/v1/nodes", choice_.fallback)).root());
}

void Sources::read_slo() {
  if (!api_ || from_files_.slo) return;
  const std::optional<doc::Document> slo =
      api_->find(cached_object_path(koordinator::node_slos_path, choice_.fallback));
  from_servers_.slo = slo ? std::optional(decode_node_slo(slo->root())) : std::nullopt;
  from_servers_.api_server_has_no_slo = !slo;
}

void Sources::read_pods() {
  std::vector<Pod> pods;
  const auto take = [&](const doc::Field& object) { pods.push_back(read_listed_pod(object)); };
  if (kubelet_) {
    kubelet_->kubelet_pods(take);
    // A kubelet that has just started lists none.
    if (pods.empty()) return;
    const auto is_elsewhere = [&](const Pod& pod) { return !pod.node.empty() && pod.node != choice_.wanted; };
    if (!choice_.wanted.empty() && std::ranges::all_of(pods, is_elsewhere)) {
      throw Error::bad_input(
          fmt::format("--node is {}, but the kubelet's pods are on {}", choice_.wanted, pods.front().node));
    }
  } else if (api_) {
    api_->pods_on_node(choice_.fallback, take);
  }
  from_servers_.pods = std::move(pods);
}

Inputs Sources::inputs() const {
  Inputs inputs = from_files_;
  if (!inputs.node) inputs.node = from_servers_.node;
  if (!inputs.slo) inputs.slo = from_servers_.slo;
  inputs.api_server_has_no_slo = from_servers_.api_server_has_no_slo;
  std::set<std::string> uids;
  for (const Pod& pod : inputs.pods) uids.insert(pod.uid);
  for (const Pod& pod : from_servers_.pods) {
    if (pod.uid.empty() || !uids.contains(pod.uid)) inputs.pods.push_back(pod);
  }
  return inputs;
}

Inputs Sources::read_all() {
  read_files();
  read_node();
  read_slo();
  read_pods();
  return inputs();
}

std::map<std::string, FileStamp> Sources::file_stamps() const {
  std::map<std::string, FileStamp> stamps;
  try {
    for (const std::string& file : doc::expand_paths(paths_)) stamps[file] = FileStamp::of(file);
  } catch (const Error&) {
    // Having no stamps is a change too, after which read_files() reports the fault.
  }
  return stamps;
}

void Sources::cancel() {
  if (api_) api_->cancel();
  if (kubelet_) kubelet_->cancel();
}

}  // namespace koord::hook
