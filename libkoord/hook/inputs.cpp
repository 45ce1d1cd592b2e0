#include "hook/inputs.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <set>

#include "base/log.hpp"
#include "base/text.hpp"
#include "doc/read.hpp"
#include "kube/read/objects.hpp"

namespace koord::hook {
namespace {

using doc::Field;

constexpr std::string_view our_kinds[] = {"Pod", "Node", "NodeSLO", "NodeResourceTopology"};

/// A misspelt kind would be passed over like any other, and the plan be wrong in silence.
void check_other_kind(std::string_view kind, const Field& object) {
  const auto is_ours = [&](std::string_view ours) {
    return ours.size() == kind.size() && ::strncasecmp(ours.data(), kind.data(), kind.size()) == 0;
  };
  const std::string guess = did_you_mean(kind, our_kinds);
  if (std::any_of(std::begin(our_kinds), std::end(our_kinds), is_ours) ||
      !std::all_of(kind.begin(), kind.end(), [](unsigned char letter) { return std::isalnum(letter) != 0; })) {
    object["kind"].fail(fmt::format("\"{}\" is not a kind", kind), guess);
  }
  if (!guess.empty()) log::warning("{}: the kind {} is passed over; {}", object.place().text(), kind, guess);
}

class Reader {
 public:
  explicit Reader(const NodeChoice& choice) : choice_(choice) {}

  void take(std::string_view kind, const Field& object) {
    if (kind == "Pod") return take_pod(object);
    if (std::find(std::begin(our_kinds), std::end(our_kinds), kind) == std::end(our_kinds)) {
      if (other_kinds_.emplace(kind).second) check_other_kind(kind, object);
      return;
    }
    has_any_node_ |= kind == "Node";
    const std::string name = object["metadata"]["name"].text();
    if (!is_candidate(name)) return;
    node_objects_.push_back({std::string(kind), name, doc::Document(object)});
  }

  Inputs finish() {
    Inputs inputs{.node_name = chosen_name()};
    for (const auto& [kind, name, document] : node_objects_) {
      if (!name.empty() && name != inputs.node_name) continue;
      if (kind == "Node") inputs.node = decode_node(document.root());
      if (kind == "NodeSLO") inputs.slo = decode_node_slo(document.root());
      if (kind == "NodeResourceTopology") inputs.topology = decode_topology(document.root());
    }
    // As with kubectl apply, the last of two manifests of one pod counts.
    std::map<std::pair<std::string, std::string>, std::size_t> positions;
    for (Pod& pod : pods_) {
      if (!pod.node.empty() && pod.node != inputs.node_name) continue;
      const auto [position, is_new] = positions.try_emplace({pod.full_name(), pod.uid}, inputs.pods.size());
      (is_new ? inputs.pods.emplace_back() : inputs.pods[position->second]) = std::move(pod);
    }
    if (has_any_node_ && !inputs.node) log::warning("none of the input's Nodes is {}", inputs.node_name);
    if (unplaced_ > 0) log::info("left out {} on no node", counted(unplaced_, "pod"));
    if (pods_.empty() && unplaced_ == 0 && names_.size() <= 1 && !other_kinds_.empty()) {
      log::warning("the input has no Pod, and the hooks do not read {}", join(other_kinds_, ", "));
    }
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

  void take_pod(const Field& object) {
    const std::string node = object["spec"]["nodeName"].text();
    if (!is_candidate(node)) return;
    // In a cluster's state, such a pod is one that could not be scheduled.
    if (node.empty() && !choice_.wanted.empty() && !object["status"]["containerStatuses"]) {
      ++unplaced_;
      return;
    }
    pods_.push_back(decode_pod(object));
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
  Reader reader(choice);
  for (const std::string& file : doc::expand_paths(paths)) {
    bool is_empty = true;
    kube::read_objects({file}, [&](const kube::Object& object) {
      is_empty = false;
      reader.take(object.kind, object.field);
    });
    if (is_empty) log::warning("{} holds no object", file == "-" ? "standard input" : file);
  }
  return reader.finish();
}

}  // namespace koord::hook
