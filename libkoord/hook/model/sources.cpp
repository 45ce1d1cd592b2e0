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

std::unique_ptr<ServerLink> link_if(bool is_asked_for, const net::KubeAccess& access, ServerLink::Server server) {
  return is_asked_for ? std::make_unique<ServerLink>(access, server) : nullptr;
}

}  // namespace

Sources::Sources(std::vector<std::string> paths, NodeChoice choice, const net::KubeAccess& access, std::string proc)
    : paths_(std::move(paths)),
      choice_(std::move(choice)),
      api_(link_if(access.asks_for_api(), access, ServerLink::Server::api)),
      kubelet_(link_if(access.asks_for_kubelet(), access, ServerLink::Server::kubelet)),
      koordlet_(std::move(proc)) {}

void Sources::check_credentials() {
  for (ServerLink* link : {api_.get(), kubelet_.get()}) {
    if (link == nullptr) continue;
    net::require_http();
    if (!link->lacks_file()) link->client();
  }
}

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
  const doc::Document node = api_->client()->get(cached_object_path("/api/v1/nodes", choice_.fallback));
  from_servers_.node = hook::read_node(node.root());
  outlines_.node = outline_of_node(node.root());
}

void Sources::read_slo() {
  if (!api_ || from_files_.slo) return;
  const std::optional<doc::Document> slo =
      api_->client()->find(cached_object_path(koordinator::node_slos_path, choice_.fallback));
  from_servers_.slo = slo ? std::optional(decode_node_slo(slo->root())) : std::nullopt;
  from_servers_.api_server_has_no_slo = !slo;
  outlines_.slo = slo ? std::optional(outline_of_slo(slo->root())) : std::nullopt;
  outlines_.api_server_has_no_slo = !slo;
}

void Sources::read_pods() {
  std::vector<Pod> pods;
  std::vector<std::string> outlines;
  const auto take = [&](const doc::Field& object) {
    pods.push_back(read_listed_pod(object));
    outlines.push_back(outline_of_pod(object, pods.back()));
  };
  if (kubelet_) {
    kubelet_->client()->kubelet_pods(take);
    // A kubelet that has just started lists none.
    if (pods.empty()) return;
    const auto is_elsewhere = [&](const Pod& pod) { return !pod.node.empty() && pod.node != choice_.wanted; };
    if (!choice_.wanted.empty() && std::ranges::all_of(pods, is_elsewhere)) {
      throw Error::bad_input(
          fmt::format("--node is {}, but the kubelet's pods are on {}", choice_.wanted, pods.front().node));
    }
  } else if (api_) {
    api_->client()->pods_on_node(choice_.fallback, take);
  }
  // A server lists its pods in any order, which must not count as a change.
  std::ranges::sort(outlines);
  from_servers_.pods = std::move(pods);
  outlines_.pods = std::move(outlines);
}

void Sources::look_for_koordlet(bool is_thorough) {
  const std::optional<NodeSlo>& slo = from_files_.slo ? from_files_.slo : from_servers_.slo;
  from_servers_.koordlet_process = koordlet_.look(is_thorough || (slo && !slo->fields_for_koordlet.empty()));
}

void Sources::restore(Outlines outlines) {
  if (outlines.node) from_servers_.node = hook::read_node(parse_outline(*outlines.node).root());
  if (outlines.slo) from_servers_.slo = decode_node_slo(parse_outline(*outlines.slo).root());
  from_servers_.api_server_has_no_slo = outlines.api_server_has_no_slo;
  from_servers_.pods = outlines.decode_pods();
  outlines_ = std::move(outlines);
}

Inputs Sources::inputs() const {
  Inputs inputs = from_files_;
  if (!inputs.node) inputs.node = from_servers_.node;
  if (!inputs.slo) inputs.slo = from_servers_.slo;
  inputs.api_server_has_no_slo = from_servers_.api_server_has_no_slo;
  inputs.koordlet_process = from_servers_.koordlet_process;
  std::set<std::string> uids;
  for (const Pod& pod : inputs.pods) uids.insert(pod.uid);
  for (const Pod& pod : from_servers_.pods) {
    if (pod.uid.empty() || !uids.contains(pod.uid)) inputs.pods.push_back(pod);
  }
  return inputs;
}

Inputs Sources::read_all() {
  // A missing credential is found before any server is asked.
  if (api_) api_->client();
  if (kubelet_) kubelet_->client();
  read_files();
  read_node();
  read_slo();
  if (has_server()) read_pods();
  look_for_koordlet(false);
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
