#include "hook/model/inputs.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <set>

#include "base/log.hpp"
#include "base/text.hpp"
#include "hook/model/pod_object.hpp"
#include "koordinator/node_slo.hpp"
#include "kube/read/objects.hpp"

namespace koord::hook {
namespace {

using doc::Field;

constexpr std::string_view our_kinds[] = {"Pod", "Node", "NodeSLO", "NodeResourceTopology"};
constexpr std::string_view our_groups[] = {"", koordinator::slo_group, "topology.node.k8s.io"};

/// A misspelt kind would be passed over like any other, and the plan be wrong in silence.
void check_other_kind(const kube::Object& object) {
  const std::string_view kind = object.kind;
  const auto is_ours = [&](std::string_view ours) {
    return ours.size() == kind.size() && ::strncasecmp(ours.data(), kind.data(), kind.size()) == 0;
  };
  const auto is_alphanumeric = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  const std::string guess = did_you_mean(kind, our_kinds);
  const bool is_slip = !guess.empty() && std::ranges::count(our_groups, object.group()) > 0;
  if (is_slip || std::ranges::any_of(our_kinds, is_ours) || !std::ranges::all_of(kind, is_alphanumeric)) {
    object.field["kind"].fail("is not a kind", guess);
  }
}

/// Longhorn, for one, has a kind Node of its own. The group of a custom resource always has a dot.
bool is_add_ons_kind(const kube::Object& object) {
  if ((object.kind != "Pod" && object.kind != "Node") || object.group().empty()) return false;
  if (object.group().find('.') == std::string_view::npos) object.field["apiVersion"].fail("must be v1");
  return true;
}

class InputReader {
 public:
  explicit InputReader(const NodeChoice& choice) : choice_(choice) {}

  void take(const kube::Object& object) {
    if (std::ranges::count(our_kinds, object.kind) == 0) {
      if (other_kinds_.emplace(object.kind).second) check_other_kind(object);
    } else if (is_add_ons_kind(object)) {
      other_kinds_.insert(fmt::format("{}.{}", object.kind, object.group()));
    } else if (object.kind == "Pod") {
      take_pod(object.field);
    } else {
      take_node_object(object.kind, object.field);
    }
  }

  Inputs finish() {
    Inputs inputs{.node_name = chosen_name()};
    require_some_object();
    for (const auto& [kind, name, document] : node_objects_) {
      if (!name.empty() && name != inputs.node_name) continue;
      if (kind == "Node") inputs.node = read_node(document.root());
      if (kind == "NodeSLO") {
        check_node_slo_fields(document.root());
        inputs.slo = decode_node_slo(document.root());
      }
      if (kind == "NodeResourceTopology") inputs.topology = decode_topology(document.root());
    }
    // As with kubectl apply, the last of two manifests of one pod counts.
    std::map<std::pair<std::string, std::string>, std::size_t> positions;
    for (Pod& pod : pods_) {
      if (!pod.node.empty() && pod.node != inputs.node_name) continue;
      const auto [position, is_new] = positions.try_emplace({pod.full_name(), pod.uid}, inputs.pods.size());
      if (is_new) inputs.pods.emplace_back();
      inputs.pods[position->second] = std::move(pod);
    }
    if (has_any_node_ && !inputs.node) {
      throw Error::bad_input("none of the input's Nodes is " + inputs.node_name, {},
                             "its reserved CPUs are not known without it");
    }
    if (unplaced_ > 0) log::info("left out {} on no node", counted(unplaced_, "pod"));
    return inputs;
  }

 private:
  struct NodeDocument {
    std::string kind;
    std::string name;
    doc::Document document;
  };

  bool is_candidate(const std::string& node) {
    if (node.empty()) return true;
    names_.insert(node);
    return choice_.wanted.empty() ? names_.size() == 1 || node == choice_.fallback : node == choice_.wanted;
  }

  void take_node_object(std::string_view kind, const Field& object) {
    has_any_node_ |= kind == "Node";
    const std::string name = object["metadata"]["name"].text();
    if (is_candidate(name)) node_objects_.push_back({std::string(kind), name, doc::Document(object)});
  }

  void take_pod(const Field& object) {
    const std::string node = object["spec"]["nodeName"].text();
    if (!is_candidate(node)) return;
    // In a cluster's state, such a pod is one that could not be scheduled.
    if (node.empty() && !choice_.wanted.empty() && !object["status"]["containerStatuses"]) {
      ++unplaced_;
      return;
    }
    pods_.push_back(read_pod(object));
  }

  void require_some_object() const {
    if (!pods_.empty() || !node_objects_.empty()) return;
    if (unplaced_ > 0) {
      throw Error::bad_input(fmt::format("the input has nothing about the node \"{}\"", choice_.wanted), {},
                             "its pods have no spec.nodeName; leave --node out, and see plan --assume");
    }
    if (other_kinds_.empty()) return;
    throw Error::bad_input("the input has only kinds that the hooks do not read: " + join(other_kinds_, ", "), {},
                           "give the node's Pods, as the kubelet or kubectl get pods lists them");
  }

  std::string chosen_name() const {
    const std::string& name = choice_.wanted.empty() ? choice_.fallback : choice_.wanted;
    if (names_.empty()) return choice_.wanted;
    if (names_.contains(name)) return name;
    if (choice_.wanted.empty() && names_.size() == 1) return *names_.begin();
    if (choice_.wanted.empty()) {
      throw Error::bad_input(fmt::format("the input is about {}, such as {} and {}", counted(names_.size(), "node"),
                                         *names_.begin(), *names_.rbegin()),
                             {}, "choose one with --node");
    }
    throw Error::bad_input(fmt::format("the input has nothing about the node \"{}\"", name), {},
                           did_you_mean(name, std::vector<std::string_view>(names_.begin(), names_.end())));
  }

  const NodeChoice& choice_;
  std::set<std::string> names_;
  std::set<std::string> other_kinds_;
  std::vector<NodeDocument> node_objects_;
  std::vector<Pod> pods_;
  std::size_t unplaced_ = 0;
  bool has_any_node_ = false;
};

}  // namespace

Inputs read_inputs(const std::vector<std::string>& paths, const NodeChoice& choice) {
  InputReader reader(choice);
  const auto coverage = kube::read_objects(paths, [&](const kube::Object& object) { reader.take(object); });
  for (const auto& [resource, place] : coverage.missing()) {
    if (resource != "pods" && resource != "nodes") continue;
    throw Error::bad_input(fmt::format("the snapshot has no {}, so the CPUs to keep free are not known", resource),
                           place);
  }
  return reader.finish();
}

}  // namespace koord::hook
