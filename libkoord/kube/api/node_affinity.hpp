#pragma once

#include "kube/api/selector.hpp"

namespace koord::kube {

/// All requirements must hold. A term with none, or with one that does not parse, matches no node.
struct NodeTerm {
  Requirements expressions;
  Requirements fields;  // on metadata.name: In or NotIn, with one value

  static NodeTerm decode(const doc::Field& field);
  bool can_match() const;
  bool matches(const std::string& node_name, const Labels& labels) const;
  bool operator==(const NodeTerm&) const = default;
};

/// Any term may match.
struct NodeSelector {
  std::vector<NodeTerm> terms;

  static std::optional<NodeSelector> decode(const doc::Field& field);
  /// The term `matchFields: metadata.name In [name]`.
  static NodeSelector of_node(const std::string& name);
  bool matches(const std::string& node_name, const Labels& labels) const;
  bool operator==(const NodeSelector&) const = default;
};

struct NodeAffinity {
  struct Preference {
    std::int32_t weight = 0;
    NodeTerm term;
    bool operator==(const Preference&) const = default;
  };

  std::optional<NodeSelector> required;
  std::vector<Preference> preferred;

  static NodeAffinity decode(const doc::Field& field);
  bool operator==(const NodeAffinity&) const = default;
  void add_to(Hash& hash) const;
};

constexpr std::string_view required_key = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view preferred_key = "preferredDuringSchedulingIgnoredDuringExecution";

}  // namespace koord::kube
