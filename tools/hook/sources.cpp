#include "hook/sources.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <set>

#include "doc/read.hpp"
#include "net/url.hpp"

namespace koord::hook {
namespace {

/// The API server answers this from its cache.
constexpr char any_version[] = "?resourceVersion=0";

/// A server's list is not the operator's to correct, so one odd pod must not stop the rest.
Pod decode_listed_pod(const doc::Field& object) {
  try {
    return decode_pod(object);
  } catch (const Error& error) {
    const doc::Field metadata = object["metadata"];
    return {.ns = metadata["namespace"].text(), .name = metadata["name"].text(), .fault = error.what()};
  }
}

}  // namespace

Sources::Sources(const Options& options)
    : paths_(options.files),
      choice_{options.node, options.node.empty() ? options.kube.node_name() : options.node},
      api_(options.kube.api_if_asked()),
      kubelet_(options.kube.kubelet_if_asked()) {}

void Sources::read_files() { from_files_ = read_inputs(paths_, choice_); }

void Sources::read_node() {
  if (!api_ || from_files_.node) return;
  from_servers_.node =
      decode_node(api_->get("/api/v1/nodes/" + net::url_escaped(choice_.fallback) + any_version).root());
}

void Sources::read_slo() {
  if (!api_ || from_files_.slo) return;
  const std::optional<doc::Document> slo =
      api_->find("/apis/slo.koordinator.sh/v1alpha1/nodeslos/" + net::url_escaped(choice_.fallback) + any_version);
  from_servers_.slo = slo ? std::optional(decode_node_slo(slo->root())) : std::nullopt;
}

void Sources::read_pods() {
  std::vector<Pod> pods;
  const auto take = [&](const doc::Field& object) { pods.push_back(decode_listed_pod(object)); };
  if (kubelet_) {
    kubelet_->kubelet_pods(take);
    // A kubelet that has just started lists none.
    if (pods.empty()) return;
  } else if (api_) {
    api_->pods_on_node(choice_.fallback, take);
  }
  from_servers_.pods = std::move(pods);
}

Inputs Sources::inputs() const {
  Inputs inputs = from_files_;
  if (!inputs.node) inputs.node = from_servers_.node;
  if (!inputs.slo) inputs.slo = from_servers_.slo;
  std::set<std::string> uids;
  for (const Pod& pod : inputs.pods) uids.insert(pod.uid);
  for (const Pod& pod : from_servers_.pods) {
    if (pod.uid.empty() || !uids.contains(pod.uid)) inputs.pods.push_back(pod);
  }
  return inputs;
}

std::string Sources::file_signature() const {
  std::string signature;
  try {
    for (const std::string& file : doc::expand_paths(paths_)) {
      struct stat status{};
      ::stat(file.c_str(), &status);
      signature += fmt::format("{} {} {} {}.{}\n", file, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                               status.st_ctim.tv_nsec);
    }
  } catch (const Error& error) {
    signature = error.what();
  }
  return signature;
}

void Sources::cancel() {
  if (api_) api_->cancel();
  if (kubelet_) kubelet_->cancel();
}

Inputs read_all(const Options& options) {
  Sources sources(options);
  sources.read_files();
  sources.read_node();
  sources.read_slo();
  sources.read_pods();
  return sources.inputs();
}

}  // namespace koord::hook
