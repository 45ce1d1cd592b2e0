#pragma once

#include "kube/controllers/node_templates.hpp"

/// Adds nodes to an inventory, before settle(). That gives them the pods of the input's DaemonSets.
namespace koord::kube {

enum class Joins {
  at_once,
  when_added,  // the node and its own pods are planned
};

/// Adds `count` nodes named PREFIX-new-1 and so on, past the names that are taken, and returns their names.
std::vector<std::string> add_nodes(const NodeTemplate& model, std::string_view prefix, std::size_t count, Joins joins,
                                   Inventory& inventory);

/// Plans the node that takes the place of `old`, and returns its name. It is a copy of the old one, or of `model` in
/// the old one's zone, with that one's storage drivers and static pods. `model` may be null.
std::string plan_replacement(const Node& old, const NodeTemplate* model, const NodeTemplates& templates,
                             Inventory& inventory);

}  // namespace koord::kube
